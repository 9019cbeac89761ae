"""Each call to the judge, worked out again from what crossed the wire."""

from collections.abc import Iterable

from bidbench.audit.fidelity import Given
from bidbench.audit.findings import Findings
from bidbench.audit.wire import Evidence, check_replay
from bidbench.environments import prompts_for
from bidbench.grading.graders.rubric import RubricGrader
from bidbench.grading.judgements import Judgements
from bidbench.grading.key import Key
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Finished, Judged
from bidbench.ledger.transcript import Transcript
from bidbench.text import count, some


class JudgeAudit:
    def __init__(self, run: RunFolder, judgements: Judgements, found: Findings) -> None:
        self._run, self.judgements, self._found = run, judgements, found
        self._replayed: set[str] = set()
        self._reworded: list[str] = []

    def replay(self, attempt: str, work: Transcript, keys: Iterable[Key]) -> None:
        """The calls about one attempt that the rubrics of these keys open."""
        rubrics = {g.text: g for key in keys for g in key.graders if isinstance(g, RubricGrader)}
        for text, grader in rubrics.items():
            question = grader.question(work)
            given = Given(
                question, prompts_for(question, self._run.manifest.config.budgets.for_checks())
            )
            for record, entries in self.judgements.opened(attempt, text):
                evidence = Evidence(entries, self.judgements.replayed(entries))
                check_replay(self._run, record, evidence.replayed, self._found)
                self._replayed.add(record.file)
                if any(given.faults(evidence)) or given.lacks_system_prompt(evidence):
                    self._reworded.append(record.file)

    def conclude(self) -> None:
        run, found, finished = self._run, self._found, set()
        for record in run.records:
            if isinstance(record, Finished):
                finished.add(record.attempt)
            elif isinstance(record, Judged):
                with found.reading():
                    run.read(record.file, record.sha256)
                if record.attempt not in finished or not run.manifest.config.judge:
                    found.fault(record.file, "the run had no such attempt to judge, or no judge")
        calls = [record.file for record in run.of_kind(Judged)]
        if calls and (judge := run.manifest.config.judge):
            found.notes.append(
                f"Some verdicts are model-judged, by {judge.model} in {count(len(calls), 'call')}. "
                "An audit shows what the judge said, not that it was right."
            )
        if closed := [file for file in calls if file not in self._replayed]:
            found.notes.append(
                "Calls to the judge that were not replayed, for want of their rubric or the "
                f"suite's salt: {some(closed)}."
            )
        if self._reworded:
            found.notes.append(
                f"The judge was not asked as this bidbench asks it in: {some(self._reworded)}."
            )
