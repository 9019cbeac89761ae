"""What an honest run may still lack to be published, and what its readers should know."""

from collections.abc import Collection
from pathlib import Path

from bidbench.audit.findings import Findings
from bidbench.environments import prompts_for
from bidbench.errors import InputError
from bidbench.grading.run import differing_fields
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Canary, Opened
from bidbench.plugins import adapter
from bidbench.stats.measures import grouped
from bidbench.stats.rows import advice_for_lost, rows_of
from bidbench.suite.load import case_folders
from bidbench.text import some

_LOST_PERCENT = 2


def check_complete(run: RunFolder, graded: Collection[str], found: Findings) -> None:
    scheduled = len(run.schedule.slots)
    if unstarted := len(run.schedule.unstarted()):
        found.missing.append(
            f"Never started: {unstarted:,} of {scheduled:,} attempts. "
            "`bidbench resume RUN` runs them."
        )
    if unsealed := [slot.id for slot in run.schedule.unsealed()]:
        found.missing.append(
            f"Started but not sealed, so the digest does not cover them: {some(unsealed)}. "
            "If the run has stopped, `bidbench resume RUN` seals them."
        )
    if ungraded := sum(attempt not in graded for attempt in run.finished):
        found.missing.append(
            f"Not graded: {ungraded:,} of {scheduled:,} attempts. `bidbench grade RUN` grades them."
        )


def check_lost(run: RunFolder, found: Findings) -> None:
    """A run of format 1 began under no such rule."""
    every = rows_of(run)
    settings, advice = grouped(every, lambda row: row.setting), advice_for_lost(every)
    lost = {name: sum(row.lost for row in rows) for name, rows in settings.items()}
    said = {name: f"{lost[name]:,} of {len(rows):,} in {name}" for name, rows in settings.items()}
    over = [name for name, rows in settings.items() if 100 * lost[name] > _LOST_PERCENT * len(rows)]
    if over and run.manifest.format > 1:
        found.missing.append(
            f"Over {_LOST_PERCENT}% of a setting's attempts were lost: "
            f"{some([said[name] for name in over])}. {advice}"
        )
    elif any(lost.values()):
        found.notes.append(
            "Lost attempts make a score a lower bound: "
            f"{some([said[name] for name in settings if lost[name]])}. {advice}"
        )


def check_method(run: RunFolder, proven: Collection[str], found: Findings) -> None:
    """`proven` are the settings that have a passing live canary."""
    config = run.manifest.config
    if run.manifest.simulated:
        found.missing.append("The run is simulated: no model answered.")
    elif unproven := [setting.name for setting in config.settings if setting.name not in proven]:
        found.missing.append(
            f"No self-test has passed with the real provider for: {', '.join(unproven)}. "
            "`bidbench canary RUN` runs one, which is a short paid attempt."
        )
    summaries = {attempt: record.summary for attempt, record in run.finished.items()}
    if violations := [id for id, summary in summaries.items() if summary.outcome == "violation"]:
        found.missing.append(f"Attempts that ended in a violation: {some(violations)}.")
    if unknown := [id for id, summary in summaries.items() if summary.outcome == "unclassified"]:
        found.notes.append(f"Attempts that ended for an unknown reason: {some(unknown)}.")


def describe_conditions(run: RunFolder, found: Findings) -> None:
    opened = run.of_kind(Opened)
    used = {
        url
        for setting in run.manifest.config.settings
        for record in opened
        if (url := record.endpoints.get(setting.name))
        and url != adapter(setting.agent).protocol(setting).default_url(setting)
    }
    if used:
        found.notes.append(
            f"Requests went to {some(sorted(used))}, not the provider's own address."
        )
    if failed := dict.fromkeys(r.setting for r in run.of_kind(Canary) if not r.passed):
        found.notes.append(f"A self-test failed at least once for: {', '.join(failed)}.")
    if gaps := dict.fromkeys(gap for record in opened for gap in record.sandbox_gaps):
        said = "; ".join(gap.rstrip(".") for gap in gaps)
        found.notes.append(f"What the sandbox could not prevent: {said}.")
    if held := dict.fromkeys(str(how) for record in opened for how in record.workspace_limits):
        found.notes.append(f"How each workspace was held to its limits: {' '.join(held)}")


def describe_prompts(run: RunFolder, found: Findings) -> None:
    """A run's frozen prompts are the owner's word, so a reader is told if they are not ours."""
    budgets = run.manifest.config.budgets
    cases = run.cases.values()
    if other := [case.id for case in cases if run.prompts(case.id) != prompts_for(case, budgets)]:
        where = "" if run.manifest.format == 1 else " The run's cases/ has them as they were sent."
        found.notes.append(
            "This version of bidbench would word the prompts or tools differently for: "
            f"{some(other)}.{where}"
        )


def describe_cases(run: RunFolder, suite: Path, found: Findings) -> None:
    """Later edits to a suite don't touch a run, but a reader who holds the suite should know."""
    edited = []
    for case in run.cases.values():
        try:
            fields = differing_fields(case, suite)
        except InputError:
            fields = ["absent or unreadable"]
        if fields:
            edited.append(f"{case.id} ({', '.join(fields)})")
    if edited:
        found.notes.append(f"Cases that have changed in the suite since the run: {some(edited)}.")
    try:
        left_out = [folder.name for folder in case_folders(suite) if folder.name not in run.cases]
    except InputError:
        return
    if left_out:
        found.notes.append(
            f"The run covers only part of the suite. It leaves out: {some(left_out)}."
        )
