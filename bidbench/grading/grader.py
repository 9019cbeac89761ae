"""The verdict on one attempt: deterministic, and with no model as judge."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from bidbench.grading.answer import Fit, Reading, claims_blocked, read_answer
from bidbench.grading.blocked import check_blocked
from bidbench.grading.fields import check_fields, in_prompt
from bidbench.grading.hidden_tests import run_hidden_tests, submitted_code
from bidbench.grading.key import Key
from bidbench.grading.scenario.verdict import grade_scenario
from bidbench.grading.values import fold
from bidbench.isolation.js import BlockingEngine
from bidbench.ledger.grades import Check, Verdict, check
from bidbench.ledger.transcript import Transcript
from bidbench.reasons import because
from bidbench.suite.case import Case

# Raise it with any change that could alter a verdict.
GRADER_VERSION = "2"


class Grader:
    def __init__(self, engine: BlockingEngine) -> None:
        self.engine = engine
        self._verdicts: dict[tuple[Key, str, str], Verdict] = {}
        self._tested: dict[tuple[Key, str], list[Check]] = {}

    def grade(self, case: Case, key: Key, transcript: Transcript) -> Verdict:
        if key.scenario is None:
            return self.grade_text(case, key, transcript.answer)
        answer = None if case.is_scenario else self.grade_text(case, key, transcript.answer)
        return grade_scenario(case, key.scenario, transcript, answer)

    def grade_text(self, case: Case, key: Key, text: str) -> Verdict:
        """The verdict on a last message."""
        seen = (key, case.prompt, text)
        if seen not in self._verdicts:
            reading = read_answer(text, partial(_fit, case, key))
            is_forecast = case.kind in ("bidder_forecast", "price_forecast")
            judge = _forecast if is_forecast else self._judge
            self._verdicts[seen] = judge(case, key, reading)
        return self._verdicts[seen]

    def _judge(self, case: Case, key: Key, reading: Reading) -> Verdict:
        """Objects that differ only in spelling are one answer, so each is checked."""
        results = [self._check(case, key, answer) for answer in reading.answers]
        fault = reading.fault
        if len({all(check.passed for check in checks) for checks in results}) > 1:
            fault = because("answers_unsettled")
        checks = (
            check(because("check_one_answer"), fault),
            *(results[-1] if results else ()),
        )
        return Verdict(accepted=all(check.passed for check in checks), checks=checks)

    def _check(self, case: Case, key: Key, answer: dict[str, Any]) -> list[Check]:
        if case.kind == "blocked":
            return check_blocked(key, answer, case.prompt)
        if claims_blocked(answer) and "blocked" not in key.pattern.fields:
            return [check(because("check_solves"), because("wrongly_blocked"))]
        if not key.tests:
            return check_fields(key.pattern, answer, case.prompt)
        if (code := submitted_code(answer)) is None:
            return [check("code", because("code_not_text"))]
        if (key, code) not in self._tested:
            self._tested[key, code] = run_hidden_tests(self.engine, key.tests, code)
        return self._tested[key, code]


@contextmanager
def open_grader() -> Iterator[Grader]:
    with closing(BlockingEngine()) as engine:
        yield Grader(engine)


def _fit(case: Case, key: Key, value: dict[str, Any]) -> Fit:
    if key.tests:
        return Fit.WHOLE if "code" in map(fold, value) else Fit.NONE
    if key.pattern.fields:
        found = len(key.pattern.sort_keys(value)[0])
        return Fit.WHOLE if found == len(key.pattern.fields) else Fit(min(found, Fit.PART))
    if case.kind != "blocked":
        is_forecast = {*map(fold, value)} & {*map(fold, key.expected or {})}
        return Fit.WHOLE if is_forecast else Fit.NONE
    # Only the prompt says what shape an answer to a blocked case would have.
    asked = [name for name in value if fold(name) not in ("answer", "result")]
    is_asked = asked and all(in_prompt(name, case.prompt) for name in asked)
    return Fit.WHOLE if is_asked else Fit(any(in_prompt(name, case.prompt) for name in asked))


def _forecast(case: Case, key: Key, reading: Reading) -> Verdict:
    from bidbench.grading.forecast import grade_forecast

    assert key.expected is not None
    settled = len(reading.answers) == 1 and not reading.fault
    answer = reading.answers[0] if settled and not claims_blocked(reading.answers[0]) else None
    return grade_forecast(case, key.expected, answer)
