"""The verdict on one attempt, from all the graders of its case."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from math import fsum

from bidbench.grading.base import JudgeCalls, Work, never_judged
from bidbench.grading.key import Key
from bidbench.isolation.js import BlockingEngine
from bidbench.isolation.python import ConfinedPython
from bidbench.ledger.grades import Verdict
from bidbench.ledger.transcript import Transcript

# Raise it by one with any change that could alter a verdict, or a code or fact in one.
GRADER_VERSION = "3"


class GraderRunner:
    def __init__(self, engine: BlockingEngine) -> None:
        self.engine = engine
        self.python = ConfinedPython()

    def grade(self, key: Key, transcript: Transcript, judged: JudgeCalls = never_judged) -> Verdict:
        work = Work(transcript, self.engine, self.python, judged)
        verdicts = [grader.grade(work) for grader in key.graders]
        verdict = _combined(key, verdicts)
        if verdict.accepted or verdict.blame:
            return verdict
        pairs = zip(key.graders, verdicts, strict=True)
        blames = (grader.blame(work) for grader, own in pairs if own.accepted)
        return verdict.model_copy(update={"blame": next(filter(None, blames), None)})

    def grade_text(self, key: Key, text: str) -> Verdict:
        """The verdict on an attempt that is one message."""
        return self.grade(key, Work.of_answer(text, self.engine).transcript)

    def grade_incomplete(self, key: Key, transcript: Transcript) -> Verdict:
        work = Work(transcript, self.engine)
        return _combined(key, [grader.grade_incomplete(work) for grader in key.graders])


@contextmanager
def open_grader() -> Iterator[GraderRunner]:
    with closing(BlockingEngine()) as engine:
        runner = GraderRunner(engine)
        with closing(runner.python):
            yield runner


def _combined(key: Key, verdicts: Sequence[Verdict]) -> Verdict:
    """Accepted if all accept it. The score is their weighted mean, unless something voids it."""
    weighed = [(g.weight, verdict) for g, verdict in zip(key.graders, verdicts, strict=True)]
    checks = tuple(check for verdict in verdicts for check in verdict.checks)
    void = any(
        one.broke_invariant or not (weight or one.accepted or one.ungraded)
        for weight, one in weighed
    )
    ungraded = next((verdict for verdict in verdicts if verdict.ungraded), None)
    if ungraded and not void:
        return ungraded
    earned = fsum(weight * verdict.score for weight, verdict in weighed)
    return Verdict(
        accepted=all(verdict.accepted for verdict in verdicts),
        score=0 if void else earned / (fsum(weight for weight, _ in weighed) or 1),
        model_judged=any(verdict.model_judged for verdict in verdicts),
        checks=checks,
        metrics={name: value for verdict in verdicts for name, value in verdict.metrics.items()},
        blame=next((one.blame for one in verdicts if one.blame and not one.ungraded), None),
    )
