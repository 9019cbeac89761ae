"""Every recorded verdict, against a fresh one."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from math import isclose
from pathlib import Path
from typing import Literal

from bidbench.audit.findings import Findings
from bidbench.grading.base import absent_graders
from bidbench.grading.key import Key, private_folder
from bidbench.grading.run import changed_graders, describe_ungraded
from bidbench.grading.runner import GRADER_VERSION
from bidbench.grading.salts import SALT_FILE, find_salt
from bidbench.grading.store import earlier_suite, find_key, suite_changes
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.grades import Check, Grades, Verdict
from bidbench.ledger.records import Finished, Graded
from bidbench.reasons import QUOTED, Reason
from bidbench.suite.case import Case
from bidbench.text import some

# Tests that fail now and then are no forgery.
_RETRIES = 2


@dataclass(frozen=True)
class Pass:
    """One recorded grade, with those of its keys that are at hand."""

    file: str
    grades: Grades
    keys: dict[str, Key]
    # Cases whose salt is not at hand, so that only their verdicts can show an edited grader.
    unsalted: frozenset[str]
    # Those of them whose graders were corrected, so that the suite may hold the earlier ones.
    corrected: frozenset[str]
    # Attempts whose code a clock stopped, when they were graded or now, with another result.
    timed: list[str] = field(default_factory=list)
    # Attempts on which a grader that is newer than ours disagrees with ours.
    undecided: list[str] = field(default_factory=list)
    # Attempts that it graded, to why they can't be graded here.
    unrepeated: dict[str, Reason] = field(default_factory=dict)
    # Cases whose tests are not to be run again.
    spared: set[str] = field(default_factory=set)

    def doubt(self, case_id: str) -> str:
        """What else a verdict that differs can mean."""
        if case_id not in self.unsalted:
            return ""
        return f", so either this file or {private_folder(Path(), case_id)} changed"


def load_passes(run: RunFolder, suite: Path, found: Findings) -> list[Pass]:
    passes: list[Pass] = []
    finished: set[str] = set()
    latest = run.of_kind(Graded)[-1:]
    for record in run.records:
        if isinstance(record, Finished):
            finished.add(record.attempt)
        elif isinstance(record, Graded):
            with found.reading():
                grades = run.grades_of(record)
                if wrong := sorted(finished ^ grades.verdicts.keys()):
                    found.fault(record.file, f"not one verdict per finished attempt: {some(wrong)}")
                if grades.graders.keys() != run.cases.keys():
                    found.fault(record.file, "graders: not those of the run's cases")
                # An older grader's verdicts may have been wrong, which is why they were replaced.
                comparable = record in latest or grades.grader_version == GRADER_VERSION
                keys = _keys(run, suite, grades, passes) if comparable else {}
                unsalted = {id for id in keys if not find_salt(suite, grades.graders[id])}
                if record not in latest:
                    # The suite's graders may be the corrected ones.
                    keys = {id: key for id, key in keys.items() if id not in unsalted}
                before = [run.manifest.graders, *(one.grades.graders for one in passes)]
                corrected = frozenset(
                    id for id in unsalted for one in before if one.get(id) != grades.graders[id]
                )
                passes.append(Pass(record.file, grades, keys, frozenset(unsalted), corrected))
    return passes


def spare_programs(passes: list[Pass], found: Findings) -> None:
    for one in passes:
        one.spared.update(id for id, key in one.keys.items() if key.runs_programs)
    if passes and passes[-1].spared:
        found.notes.append(
            f"The tests of {some(sorted(passes[-1].spared))} were not run again, so their verdicts "
            "are as recorded. `bidbench audit` runs them."
        )


def check_graders(run: RunFolder, suite: Path, passes: list[Pass], found: Findings) -> None:
    """The suite must hold the frozen graders, or those of a recorded grade."""
    for case_id, frozen in run.manifest.graders.items():
        graded = [one.grades.graders.get(case_id, frozen) for one in passes]
        # Digests that can be checked count for more than names that agree.
        recorded = [one for one in [frozen, *graded] if find_salt(suite, one)] or [frozen, *graded]
        if any(earlier_suite(suite, case_id, one) for one in recorded):
            continue
        if all(suite_changes(suite, case_id, one) for one in recorded):
            found.grader_changes += [
                f"{private_folder(suite, case_id)}/{change} since the run froze it. "
                "Give --suite the run's own suite, or record the change with `bidbench grade`."
                for change in suite_changes(suite, case_id, recorded[0])
            ]


def describe_passes(run: RunFolder, suite: Path, passes: list[Pass], found: Findings) -> bool:
    """Returns whether every verdict of the latest grade is checked."""
    if passes and passes[-1].unsalted:
        found.notes.append(
            f"The suite lacks the run's {SALT_FILE}, so its graders were compared with the run's "
            "by their names and verdicts only. Ask the run's owner for that file."
        )
    for one in passes:
        if one.timed:
            found.notes.append(
                f"The verdicts in {one.file} for attempts {some(one.timed)} stand as stored: their "
                "code comes near a limit on time, and here it fell on the other side."
            )
        if changes := changed_graders(run, one.grades, suite):
            found.notes.append(f"{one.file} did not use the frozen graders: {', '.join(changes)}.")
        if one.grades.grader_version != GRADER_VERSION:
            found.notes.append(
                f"{one.file} was made by version {one.grades.grader_version} of the grader, "
                f"and this is version {GRADER_VERSION}."
            )
        if unchecked := [case_id for case_id in run.cases if case_id not in one.keys]:
            text = f"The verdicts in {one.file} for {some(unchecked)} were not checked"
            if one is passes[-1]:
                found.missing.append(f"{text}. {_remedy(one.grades)}")
                return False
            found.notes.append(f"{text}. A later grade replaces them.")
    if passes and not _describe_ungraded(passes[-1], found):
        return False
    if passes and passes[-1].undecided:
        found.missing.append(
            f"The verdicts in {passes[-1].file} for attempts {some(passes[-1].undecided)} were not "
            "checked: they claim a newer grader, and this one disagrees. Upgrade bidbench and the "
            "packages that add graders to it."
        )
        return False
    return True


def _describe_ungraded(latest: Pass, found: Findings) -> bool:
    """Returns whether every verdict could be worked out again."""
    if ungraded := describe_ungraded(latest.grades):
        found.missing.append(ungraded)
    if latest.unrepeated:
        found.missing.append(
            f"The verdicts in {latest.file} for attempts {some(latest.unrepeated)} were not "
            f"checked: {next(iter(latest.unrepeated.values()))}"
        )
    return not latest.unrepeated


def check_verdicts(
    grade: Callable[[Key], Verdict],
    passes: list[Pass],
    attempt: str,
    case: Case,
    found: Findings,
) -> None:
    fresh: dict[Key, Verdict] = {}
    for one in passes:
        key, recorded = one.keys.get(case.id), one.grades.verdicts.get(attempt)
        if key is None or recorded is None or recorded.ungraded or case.id in one.spared:
            continue
        fresh[key] = fresh.get(key) or grade(key)
        if (why := fresh[key].ungraded) and not fresh[key].met_a_clock:
            _cannot_repeat(one, attempt, case, why, fresh[key].model_judged, found)
            continue
        age = _age(one.grades, case.id, key)
        difference = _other_result(recorded, fresh[key])
        # An older version may have come to the same result by other checks.
        if not difference and age != "older":
            difference = _other_checks(recorded, fresh[key], key, one.grades.format)
        if not difference:
            continue
        told = f"attempt {attempt} ({case.id}), graded afresh, {difference}"
        told += one.doubt(case.id)
        if recorded.met_a_clock or fresh[key].met_a_clock:
            one.timed.append(attempt)
        elif case.id in one.corrected:
            del one.keys[case.id]
        elif key.runs_programs and _varies(grade, key, recorded):
            found.missing.append(f"The tests of {case.id} vary on the work of attempt {attempt}.")
        elif age in ("same", "unknown"):
            found.fault(one.file, told)
        elif age == "newer":
            one.undecided.append(attempt)
        elif one is passes[-1]:
            found.drift.append(f"{one.file}: {told}.")


def _cannot_repeat(
    one: Pass, attempt: str, case: Case, why: Reason, needs_judge: bool, found: Findings
) -> None:
    """A check that can't run here may have run there, but a judge's replies are in the run."""
    if needs_judge and case.id not in one.unsalted:
        found.fault(one.file, f"attempt {attempt} ({case.id}) has no reply from the judge")
    else:
        one.unrepeated[attempt] = why


def _varies(grade: Callable[[Key], Verdict], key: Key, recorded: Verdict) -> bool:
    again = (grade(key) for _ in range(_RETRIES))
    return any((new.score, new.checks) == (recorded.score, recorded.checks) for new in again)


def _age(grades: Grades, case_id: str, key: Key) -> Literal["same", "older", "newer", "unknown"]:
    """How the graders that a grade names stand to today's. Versions count from 1."""
    if not re.fullmatch(r"[1-9][0-9]{0,8}", grades.grader_version):
        return "unknown"
    pairs = [(int(grades.grader_version), int(GRADER_VERSION))]
    pairs += [(grades.plugins[case_id][name], version) for name, version in key.plugins.items()]
    if any(stored < 1 for stored, _ in pairs):
        return "unknown"
    if any(stored > ours for stored, ours in pairs):
        return "newer"
    return "older" if any(stored < ours for stored, ours in pairs) else "same"


def _remedy(grades: Grades) -> str:
    if absent := absent_graders(*grades.plugins.values()):
        return f"Install the packages that add these graders: {some(absent)}."
    return "Give --suite a folder that holds their graders."


def _keys(run: RunFolder, suite: Path, grades: Grades, earlier: list[Pass]) -> dict[str, Key]:
    keys = {}
    for case in run.cases.values():
        digests, plugins = grades.graders.get(case.id), grades.plugins.get(case.id, {})
        if absent_graders(plugins):
            continue
        same = (one for one in earlier if one.grades.graders.get(case.id) == digests)
        key = next(filter(None, (one.keys.get(case.id) for one in same)), None)
        key = key or (find_key(suite, case, digests, run.manifest) if digests else None)
        if key and key.plugins.keys() == plugins.keys():
            keys[case.id] = key
    return keys


def _other_result(recorded: Verdict, fresh: Verdict) -> str | None:
    """How two verdicts differ in anything that a figure is worked out from."""
    if recorded.accepted != fresh.accepted:
        return "is accepted" if fresh.accepted else "is not accepted"
    if recorded.metrics.keys() != fresh.metrics.keys() or not all(
        isclose(value, fresh.metrics[name]) for name, value in recorded.metrics.items()
    ):
        return "has other metrics"
    if not isclose(recorded.score, fresh.score):
        return f"scores {fresh.score:g}, not {recorded.score:g}"
    if recorded.model_judged != fresh.model_judged:
        return "is model-judged" if fresh.model_judged else "is not model-judged"
    if (recorded.blame, recorded.broke_invariant) != (fresh.blame, fresh.broke_invariant):
        return "has other checks or blame"
    return None


def _other_checks(recorded: Verdict, fresh: Verdict, key: Key, format: int) -> str | None:
    with_reasons = all(grader.reasons_repeat for grader in key.graders)
    same = len(recorded.checks) == len(fresh.checks) and all(
        _same_check(old, new, format, with_reasons)
        for old, new in zip(recorded.checks, fresh.checks, strict=True)
    )
    return None if same else "has other checks or blame"


def _same_check(recorded: Check, fresh: Check, format: int, with_reason: bool) -> bool:
    if (recorded.passed, recorded.invariant) != (fresh.passed, fresh.invariant):
        return False
    if format == 1:
        # It stored sentences. Only a name from the case or the answer can't have been reworded.
        return not isinstance(fresh.label, str) or recorded.name == fresh.label
    return _same_reason(recorded.label, fresh.label) and (
        not with_reason or _same_reason(recorded.reason, fresh.reason)
    )


def _same_reason(recorded: Reason | str | None, fresh: Reason | str | None) -> bool:
    """By codes and facts. Where the grader itself quotes words, they may have been reworded."""
    if not (isinstance(recorded, Reason) and isinstance(fresh, Reason)):
        return recorded == fresh
    return recorded.code == fresh.code and (
        fresh.code == QUOTED
        or (recorded.facts == fresh.facts and _same_reason(recorded.cause, fresh.cause))
    )
