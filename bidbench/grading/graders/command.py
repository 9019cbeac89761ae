"""A workspace is worth what its private test.sh says of it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from bidbench.errors import BidbenchError, InputError
from bidbench.grading.base import Examples, Grader, Trial, Work
from bidbench.grading.workspace.harbor import HARBOR, HarborScripts
from bidbench.grading.workspace.outputs import keep_output, kept_output
from bidbench.grading.workspace.scripts import SOLVE, TEST, Scripts, Tested, ending
from bidbench.ledger.file_changes import FileChange, file_changes
from bidbench.ledger.grades import FLAGGED, Verdict, check, not_graded
from bidbench.ledger.transcript import Transcript
from bidbench.paths import masked
from bidbench.reasons import Reason, because
from bidbench.shapes import MalformedError
from bidbench.suite.case import Case
from bidbench.text import some

_NO_PROGRAM = re.compile(rf"^/private/{TEST}: line \d+: .*: command not found$", re.MULTILINE)


class CommandGrader(Grader):
    name = "command"
    files = (TEST, SOLVE)
    reasons_repeat = False
    runs_programs = True

    def __init__(self, case: Case, folder: Path) -> None:
        self._case = case
        is_harbor = case.image and (folder / HARBOR).is_file()
        self._scripts = (HarborScripts if is_harbor else Scripts)(case, folder)
        self._has_solution = (folder / SOLVE).is_file()

    @classmethod
    def load(cls, case: Case, folder: Path) -> Self | None:
        if case.workspace is None or not (folder / TEST).is_file():
            return None
        if not Scripts(case, folder).read(TEST).strip():
            raise InputError(f"{folder / TEST}: it is empty, so everything would pass.")
        return cls(case, folder)

    @classmethod
    def why_unused(cls, case: Case, folder: Path) -> str | None:
        if case.workspace:
            return f"{folder / TEST}: a workspace needs this script, which exits 0 for a pass."
        if any((folder / name).exists() for name in cls.files):
            return f'{folder}: {TEST} and {SOLVE} are for a case with workspace = "FOLDER".'
        return None

    def reads(self, name: str) -> bool:
        return self._scripts.reads(name)

    def grade(self, work: Work) -> Verdict:
        if (changes := _changes(work.transcript)) is None:
            return not_graded(because("workspace_not_recorded"), "infrastructure")
        try:
            tested = self._scripts.test(changes)
            keep_output(self._case, self._scripts.digest, changes, tested.result.output)
            score, fault = _judged(tested)
            if fault and (doubt := self._doubt(tested, score, changes)):
                return not_graded(doubt)
        except (BidbenchError, OSError, ValueError) as error:
            said = masked(str(error))
            return not_graded(because("tests_not_run", error=said), "infrastructure")
        checks = [check(because("check_tests"), fault)]
        if touched := self._scripts.suspect(changes):
            flag = because(FLAGGED, files=some(touched))
            checks.append(check(because("check_test_setup"), flag))
        return Verdict(accepted=fault is None, score=score or 0, checks=tuple(checks))

    def output(self, transcript: Transcript) -> str | None:
        changes = _changes(transcript)
        return None if changes is None else kept_output(self._case, self._scripts.digest, changes)

    def examples(self) -> Examples:
        return Examples(command=self._scripts.solving_command() if self._has_solution else None)

    def faults(self, trial: Trial) -> Iterator[str]:
        score, fault = _judged(self._untouched)
        if fault is None:
            yield f"{TEST} passes when the agent does nothing."
        elif score:
            yield f"{TEST} gives a score of {score:g} when the agent does nothing."
        elif not self._has_solution and (doubt := self._doubt(self._untouched, score, [])):
            yield f"{doubt}.{ending(self._untouched.result.output)}"
        if self._has_solution:
            for name in self._scripts.copies_of(SOLVE):
                yield f"The workspace shows the agent {SOLVE}, as {name}."
            solved, changes = self._scripts.solution
            if solved.exit_code != 0:
                how = solved.stopped or because("tests_failed", exit_code=solved.exit_code)
                yield f"{SOLVE} failed: {how}.{ending(solved.output)}"
            elif fault := _judged(tested := self._scripts.test(changes))[1]:
                yield f"{TEST} fails {SOLVE}: {fault}.{ending(tested.result.output)}"

    def _doubt(
        self, tested: Tested, score: float | None, changes: Sequence[FileChange]
    ) -> Reason | None:
        """Why a failure may be none of the agent's. A solution that passes settles most of it."""
        if left_out := [change.path for change in changes if change.kind == "left_out"]:
            return because("changes_left_out", files=some(left_out))
        if self._has_solution:
            fault = _judged(self._solved)[1]
            return because("tests_fail_solution", fault) if fault else None
        if score is None:
            return because("score_unreadable")
        if tested.result.stopped and (stopped := self._untouched.result.stopped):
            return because("tests_always_stopped", stopped)
        if _lacks_program(tested) and _lacks_program(self._untouched):
            return because("tests_lack_program")
        return None

    @cached_property
    def _untouched(self) -> Tested:
        return self._scripts.test([])

    @cached_property
    def _solved(self) -> Tested:
        return self._scripts.test(self._scripts.solution[1])


GRADER = CommandGrader


def _changes(transcript: Transcript) -> list[FileChange] | None:
    with suppress(MalformedError):
        return file_changes(transcript)
    return None


def _judged(tested: Tested) -> tuple[float | None, Reason | None]:
    """The score, or None if it can't be read, and why it is no pass."""
    result = tested.result
    if result.stopped:
        return 0, because("tests_stopped", result.stopped)
    failed = because("tests_failed", exit_code=result.exit_code) if result.exit_code else None
    if tested.score_text is None:
        return float(not failed), failed
    if (score := _share(tested.score_text)) is None:
        return None, because("score_unreadable")
    if score == 1:
        # Tests that fail have not earned full marks, whatever wrote them down.
        return float(not failed), failed
    return score, because("tests_gave_part", score=score)


def _share(text: str) -> float | None:
    """Such as 0.75, or 3/4, since bash can't divide."""
    earned, _, total = text.partition("/")
    with suppress(ValueError, ZeroDivisionError):
        if 0 <= (share := float(earned) / float(total or 1)) <= 1:
            return share
    return None


def _lacks_program(tested: Tested) -> bool:
    return _NO_PROGRAM.search(tested.result.output) is not None
