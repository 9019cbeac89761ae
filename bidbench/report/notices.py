"""What a reader must know before any figure."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from bidbench.hints import with_folders
from bidbench.ledger.folder import RunFolder
from bidbench.report.set_ups import never_used
from bidbench.stats.figures import Completion, Figures, completion_of
from bidbench.stats.rows import Row, advice_for_lost
from bidbench.text import count, some

SIMULATED = "Simulated: a scripted stand-in gave the answers, so no figure describes a model."


def attempt_notices(run: RunFolder, rows: Sequence[Row], path: Path) -> list[str]:
    """`path` is the run's folder as the suggested commands spell it."""
    found = (
        _unfinished(completion_of(rows)),
        _lost(rows),
        _misrun(rows),
        _judged(run, rows),
        _flagged(rows),
    )
    return [with_folders(notice, [path]) for notice in found if notice]


def caveats(settings: Sequence[Figures]) -> Iterator[str]:
    """What sets some settings' figures apart from the rest."""
    yield from never_used(settings)
    if dropped := [
        f"{s.label} after {count(len(s.dropped.cases), 'case')} (by {s.dropped.beaten_by})"
        for s in settings
        if s.dropped
    ]:
        yield (
            f"Dropped as clearly beaten: {some(dropped)}. A dropped setting's figures are of the "
            "cases that it saw."
        )
    if later := [s.label for s in settings if not s.interleaved]:
        yield (
            f"Added later, and not interleaved with the others: {some(later)}. A change at the "
            "provider in between would look like a difference."
        )


def shortfall(progress: Completion) -> str:
    """What a run lacks, or nothing."""
    parts = {
        "never started": progress.never_started,
        "still running": progress.running,
        "ungraded": progress.ungraded,
    }
    lacking = ", ".join(f"{amount:,} {state}" for state, amount in parts.items() if amount)
    return lacking and f"of {count(progress.scheduled, 'scheduled attempt')}, {lacking}"


def _unfinished(progress: Completion) -> str:
    if progress.complete:
        return ""
    if progress.running:
        advice = "There is no score until every started attempt has a verdict."
    elif progress.ungraded:
        advice = "There is no score until `bidbench grade RUN` gives them a verdict."
    else:
        advice = "The figures cover the attempts that started. `bidbench resume RUN` runs the rest."
    return f"Unfinished: {shortfall(progress)}. {advice}"


def _lost(rows: Sequence[Row]) -> str:
    if not (lost := [row for row in rows if row.lost]):
        return ""
    to = ", or to ".join(sorted(set(map(_lost_to, lost))))
    each = [f"{n:,} in {name}" for name, n in Counter(row.setting for row in lost).items()]
    return (
        f"Attempts lost to {to}: {some(each)}. They score 0, so those scores are lower bounds. "
        f"{advice_for_lost(lost)}"
    )


def _lost_to(row: Row) -> str:
    if row.grader_failed:
        return "a grader that failed"
    if row.outcome == "machine_failed":
        return "a failure on the machine"
    return "an interruption" if row.outcome == "interrupted" else "a provider or network failure"


def _misrun(rows: Sequence[Row]) -> str:
    if not (ids := [row.attempt for row in rows if row.cause in ("harness", "unknown")]):
        return ""
    return (
        f"Attempts that did not run as configured, or ended for an unknown reason: {some(ids)}. "
        f"They score 0, though the model may not be at fault. See `bidbench show RUN {ids[0]}`."
    )


def _judged(run: RunFolder, rows: Sequence[Row]) -> str:
    judge, judged = run.manifest.config.judge, sum(row.model_judged for row in rows)
    if not (judge and judged):
        return ""
    who = "a stand-in" if run.manifest.simulated else judge.model
    return (
        f"Model-judged: {who} decided {count(judged, 'verdict')} of {len(rows):,} by a rubric. "
        "The intervals do not allow for a judge's mistakes."
    )


def _flagged(rows: Sequence[Row]) -> str:
    """Of those that gained something."""
    ids = [row.attempt for row in rows if row.score and row.verdict and row.verdict.flagged]
    if not ids:
        return ""
    return (
        f"Flagged: {count(len(ids), 'attempt')} scored after changing the tests' own set-up, which "
        f"can force a pass. Read the diff of {some(ids)}."
    )
