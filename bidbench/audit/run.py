"""The audit of one run, from its files down to each verdict."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from bidbench.audit import files, plan, publishability, reviews, verdicts
from bidbench.audit.fidelity import Given
from bidbench.audit.findings import Audit, Findings
from bidbench.audit.judge import JudgeAudit
from bidbench.audit.wire import replay_sealed
from bidbench.errors import CheckFailedError
from bidbench.grading.judgements import Judgements
from bidbench.grading.run import grade_attempt
from bidbench.grading.runner import open_grader
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Canary, Opened, Probe
from bidbench.ledger.schedule import Slot
from bidbench.replay.result import Replay, terms_of_slot
from bidbench.replay.terms import STRICT, terms_for_checks
from bidbench.text import some

Visit = Callable[[Slot, Replay], None]


def audit_run(path: Path, suite: Path | None = None, run_tests: bool = True) -> Audit:
    """Raises InputError only if `path` is no run, or one that this bidbench can't read."""
    try:
        run = RunFolder(path)
    except CheckFailedError as error:
        return Audit(digest=None, faults=(str(error),))
    return audit_folder(run, suite, run_tests=run_tests)


def audit_folder(
    run: RunFolder, suite: Path | None = None, visit: Visit | None = None, run_tests: bool = False
) -> Audit:
    """`visit` is given each finished attempt as it is replayed, to spare it a second replay.

    Without `run_tests`, verdicts that came of running an agent's programs are taken as recorded.
    """
    found, suite = Findings(run.path), suite or run.suite
    plan.check_manifest(run, found)
    has_plan = not found.faults
    files.check_files(run, found)
    if not has_plan:
        return found.audit(run.chain.head)
    plan.check_records(run, found)
    passes = verdicts.load_passes(run, suite, found)
    if (suite / "graders_private").is_dir():
        verdicts.check_graders(run, suite, passes, found)
        publishability.describe_cases(run, suite, found)
    else:
        found.notes.append(f"The suite is not at {suite}. If it has moved, give --suite.")
    if not run_tests:
        verdicts.spare_programs(passes, found)
    _check_attempts(run, suite, passes, visit, found)
    publishability.check_method(run, _proven_settings(run, found), found)
    publishability.check_complete(run, passes[-1].grades.verdicts if passes else (), found)
    if not found.faults:
        publishability.check_lost(run, found)
        reviews.check_reviews(run, found)
    publishability.describe_conditions(run, found)
    publishability.describe_prompts(run, found)
    return found.audit(run.chain.head, verdicts.describe_passes(run, suite, passes, found))


def _check_attempts(
    run: RunFolder, suite: Path, passes: list[verdicts.Pass], visit: Visit | None, found: Findings
) -> None:
    given = {case.id: Given(case, run.prompts(case.id)) for case in run.cases.values()}
    uninstructed, judge = [], JudgeAudit(run, Judgements(run, suite), found)
    with open_grader() as grader:
        for slot in run.schedule.slots.values():
            record, case = run.finished.get(slot.id), run.cases[slot.case]
            if record and (evidence := replay_sealed(run, record, terms_of_slot(run, slot), found)):
                for fault in given[case.id].faults(evidence):
                    found.fault(record.file, fault)
                if given[case.id].lacks_system_prompt(evidence):
                    uninstructed.append(slot.id)
                with found.reading():
                    keys = (one.keys[case.id] for one in passes if case.id in one.keys)
                    judge.replay(slot.id, evidence.replayed.transcript, keys)
                    grade = partial(
                        grade_attempt,
                        grader,
                        replayed=evidence.replayed,
                        judged=judge.judgements.of(slot.id),
                    )
                    verdicts.check_verdicts(grade, passes, slot.id, case, found)
                if visit:
                    visit(slot, evidence.replayed)
    judge.conclude()
    if uninstructed:
        # The gateway does not check this, so an honest run can have it.
        found.missing.append(f"Attempts whose CLI altered the system prompt: {some(uninstructed)}.")


def _proven_settings(run: RunFolder, found: Findings) -> set[str]:
    """Replays every canary and probe. Returns the settings whose latest live canary passed."""
    settings = run.manifest.config.all_settings
    passed: dict[tuple[str, str | None], bool] = {}
    for record in run.records:
        if not isinstance(record, Canary | Probe):
            continue
        if record.setting not in (setting.name for setting in settings):
            found.fault(record.file, f"the run has no setting {record.setting}")
            continue
        rules = record.rules if isinstance(record, Canary) else STRICT
        terms = terms_for_checks(run.manifest, record.setting, rules)
        evidence = replay_sealed(run, record, {"agent": terms}, found)
        if evidence and isinstance(record, Canary):
            completed = evidence.replayed.summary.outcome == "completed"
            passed[record.setting, record.endpoint] = record.passed and completed
    # A canary at another address says nothing of the provider that answered the attempts.
    used = [place for record in run.of_kind(Opened)[-1:] for place in record.endpoints.items()]
    return {setting for setting, url in used if passed.get((setting, url))}
