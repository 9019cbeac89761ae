"""Grading every finished attempt of a run, and sealing the grades into it."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from bidbench.errors import InputError
from bidbench.grading.base import JudgeCalls, absent_graders, never_judged
from bidbench.grading.judgements import Judgements
from bidbench.grading.key import Key, load_key, private_folder
from bidbench.grading.runner import GRADER_VERSION, GraderRunner, open_grader
from bidbench.grading.salts import NO_SALT, find_salt, salt_for
from bidbench.grading.store import (
    differences,
    earlier_suite,
    frozen_key,
    keep_copy,
    keep_key,
    latest_key,
    require_salt,
    suite_changes,
)
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.grades import Grades, Verdict, check
from bidbench.ledger.outcomes import OUTCOMES
from bidbench.ledger.records import Graded
from bidbench.ledger.schedule import Slot
from bidbench.ledger.transcript import Replied
from bidbench.ledger.writer import Ledger, as_json, take_run
from bidbench.reasons import because
from bidbench.replay.result import Replay, replay_attempt
from bidbench.suite.case import LABELS, Case
from bidbench.suite.load import load_case
from bidbench.text import count, some

# Seals into the run whatever replies of the judge these keys still need. See `bidbench.judging`.
AskJudge = Callable[[Ledger, Mapping[str, Key], Path | None], None]


def grade_run(
    path: Path, suite: Path | None = None, frozen: bool = False, judge: AskJudge | None = None
) -> list[str]:
    """Add a grade to the run. Returns how its graders differ from the frozen ones."""
    with take_run(path) as (run, ledger):
        if frozen:
            require_salt(run, suite or run.suite)
        return _grade(run, ledger, frozen_key if frozen else _current_key, suite, judge)


def complete_grades(
    path: Path, suite: Path | None = None, judge: AskJudge | None = None
) -> list[str]:
    """What `run` and `resume` end with. It undoes no correction, and adds no needless grade."""
    with take_run(path) as (run, ledger):
        verdicts = run.grades.verdicts if run.grades else {}
        unjudged = any(one.ungraded and one.model_judged for one in verdicts.values())
        if run.grades and verdicts.keys() == run.finished.keys() and not unjudged:
            return changed_graders(run, run.grades, suite)
        return _grade(run, ledger, latest_key, suite, judge)


def grades_so_far(run: RunFolder, suite: Path | None) -> Grades:
    """For a round of --stop-early. The verdicts of earlier rounds are not worked out again."""
    keys = {case.id: latest_key(run, case, suite) for case in run.cases.values()}
    return _grades(run, keys, suite, keep_earlier=True)


def _grade(
    run: RunFolder,
    ledger: Ledger,
    choose: Callable[[RunFolder, Case, Path | None], Key],
    suite: Path | None,
    judge: AskJudge | None,
) -> list[str]:
    if run.grades and (absent := absent_graders(*run.grades.plugins.values())):
        raise InputError(
            f"{run.path}: its last grade needed other packages. "
            f"Install the packages that add these graders: {some(absent)}."
        )
    keys = {case.id: choose(run, case, suite) for case in run.cases.values()}
    if judge and any(grader.asks_a_model for key in keys.values() for grader in key.graders):
        judge(ledger, keys, suite)
    grades = _grades(run, keys, suite, keep_earlier=False)
    ledger.seal(
        "grades/{}.json", as_json(grades), lambda file, digest: Graded(file=file, sha256=digest)
    )
    return changed_graders(run, grades, suite)


def _grades(
    run: RunFolder, keys: Mapping[str, Key], suite: Path | None, keep_earlier: bool
) -> Grades:
    grades = Grades(
        grader_version=GRADER_VERSION,
        graders=_recorded(run, keys, suite or run.suite),
        plugins={case_id: key.plugins for case_id, key in keys.items() if key.plugins},
        verdicts={},
    )
    earlier = {}
    if keep_earlier and run.grades and run.grades.model_copy(update={"verdicts": {}}) == grades:
        earlier = {id: one for id, one in run.grades.verdicts.items() if not one.ungraded}
    verdicts = _verdicts(run, keys, Judgements(run, suite), earlier)
    return grades.model_copy(update={"verdicts": verdicts})


def _recorded(run: RunFolder, keys: Mapping[str, Key], suite: Path) -> dict[str, dict[str, str]]:
    """The keys' digests, under the run's own salt where that is at hand."""
    recorded, new_salt = {}, cache(lambda: salt_for(suite))
    for id, key in keys.items():
        frozen, plain = run.manifest.graders[id], dict(key.digests)
        salt = find_salt(suite, frozen)
        # Edits to the bundled graders are not published ones.
        if salt is None or (salt == NO_SALT and run.manifest.format > 1 and plain != frozen):
            salt = new_salt()
            keep_copy(key, run.cases[id], salt)
        recorded[id] = salt.applied(id, plain)
    return recorded


def changed_graders(run: RunFolder, grades: Grades, suite: Path | None = None) -> list[str]:
    suite = suite or run.suite
    return [
        f"{private_folder(Path(), case_id)}/{change}"
        for case_id, frozen in run.manifest.graders.items()
        for change in differences(
            case_id, (suite, frozen), (suite, grades.graders.get(case_id, {}))
        )
    ]


def describe_ungraded(grades: Grades) -> str | None:
    causes = {id: verdict.ungraded for id, verdict in grades.verdicts.items() if verdict.ungraded}
    if not causes:
        return None
    return (
        f"{count(len(causes), 'attempt')} could not be graded, and counted as lost: "
        f"{some(causes)}. The first: {next(iter(causes.values()))} "
        "Once that is put right, `bidbench grade` grades them."
    )


def grade_attempt(
    grader: GraderRunner, key: Key, replayed: Replay, judged: JudgeCalls = never_judged
) -> Verdict:
    """Only a completed attempt has an answer, but any attempt can have broken an invariant."""
    summary = replayed.summary
    if summary.outcome == "completed":
        return grader.grade(key, replayed.transcript, judged)
    kept = grader.grade_incomplete(key, replayed.transcript)
    cause = summary.reason
    ending = because("ended_as_because" if cause else "ended_as", cause, outcome=summary.outcome)
    return Verdict(
        accepted=False,
        checks=(check(because("check_outcome"), ending), *kept.checks),
        metrics=kept.metrics,
        blame="agent" if kept.broke_invariant else _blame(replayed),
    )


def differing_fields(frozen: Case, suite: Path) -> list[str]:
    """Where the suite's case is no longer the one that a run froze."""
    current = load_case(suite / "cases" / frozen.id)
    return [name for name, value in frozen if value != getattr(current, name)]


def _blame(replayed: Replay) -> str | None:
    summary, steps = replayed.summary, replayed.transcript.steps
    cause = OUTCOMES[summary.outcome].cause
    if cause == "infrastructure":
        return "infrastructure"
    agent_was_done = bool(steps) and isinstance(steps[-1], Replied) and steps[-1].stop == "end"
    if agent_was_done and summary.caller and summary.caller.outcome == summary.outcome:
        return "caller"
    return "agent" if cause in ("model", "budget") else None


def _current_key(run: RunFolder, case: Case, suite: Path | None) -> Key:
    suite = suite or run.suite
    folder = private_folder(suite, case.id)
    if not folder.is_dir():
        raise InputError(
            f"{folder}: there is no such folder. If the suite has moved, give --suite. "
            "To use the graders that the run froze, give --frozen."
        )
    frozen = run.manifest.graders[case.id]
    salt = find_salt(suite, frozen)
    changed = salt is None or suite_changes(suite, case.id, frozen)
    if changed and (fields := sorted(set(differing_fields(case, suite)) - LABELS)):
        if earlier := earlier_suite(suite, case.id, frozen):
            return load_key(earlier, case, run.manifest)
        raise InputError(
            f"{suite / 'cases' / case.id}: {', '.join(fields)}: not what this run was asked, and "
            "the case's graders differ too, so they may answer another question. "
            "Give --suite the run's own suite, or give --frozen."
        )
    return (
        keep_key(suite, case, salt, run.manifest) if salt else load_key(suite, case, run.manifest)
    )


def _verdicts(
    run: RunFolder, keys: Mapping[str, Key], judgements: Judgements, earlier: Mapping[str, Verdict]
) -> dict[str, Verdict]:
    finished = [slot for slot in run.schedule.slots.values() if slot.id in run.finished]
    # Half the cores, so that tests do not slow each other towards their time limit.
    at_once = min(run.manifest.config.workers, max(1, (os.cpu_count() or 1) // 2))
    with open_grader() as grader, ExitStack() as stack:
        stack.callback((pool := ThreadPoolExecutor(at_once)).shutdown, cancel_futures=True)

        def verdict(slot: Slot) -> Verdict:
            return earlier.get(slot.id) or grade_attempt(
                grader, keys[slot.case], replay_attempt(run, slot), judgements.of(slot.id)
            )

        # Programs have sandboxes of their own. Other graders share the engines, so take turns.
        apart = (s for s in finished if all(g.runs_programs for g in keys[s.case].graders))
        begun = {slot.id: pool.submit(verdict, slot) for slot in apart}
        return {s.id: begun[s.id].result() if s.id in begun else verdict(s) for s in finished}
