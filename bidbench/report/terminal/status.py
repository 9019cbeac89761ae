"""How far a run has got, from its ledger alone, so that another terminal can ask."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from shlex import quote
from statistics import fmean
from typing import Literal

from bidbench.hints import with_folders
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.outcomes import Outcome, tally
from bidbench.ledger.records import Closed, Opened, Paused, Started
from bidbench.ledger.writer import is_live
from bidbench.model import Frozen
from bidbench.report.words import about, usd
from bidbench.stats.rows import Row, advice_for_lost, rows_of
from bidbench.stats.spent import cost_of_run
from bidbench.text import printable

State = Literal["running", "paused", "stopped", "finished"]


class Status(Frozen):
    state: State
    # Why it is paused or stopped.
    reason: str | None
    simulated: bool
    scheduled: int
    ended: int
    running: int
    never_started: int
    outcomes: dict[Outcome, int]
    lost: int
    graded: int
    accepted: int
    # Of the attempts that have ended, with their callers and judges.
    cost_usd: float | None
    cost_is_lower_bound: bool
    # At the pace so far. None until an attempt has been timed.
    time_left_s: float | None


def status_of(run: RunFolder) -> Status:
    rows, live = rows_of(run), is_live(run)
    outcomes = Counter(row.outcome for row in rows if row.outcome)
    reason, wait_s = _pause(run) if live else (None, 0.0)
    state: State
    if live:
        state = "paused" if wait_s else "running"
    elif not (run.schedule.unstarted() or run.schedule.unsealed()):
        state = "finished"
    else:
        state, reason = "stopped", _stop_reason(run)
    spent = cost_of_run(run, rows)
    return Status(
        state=state,
        reason=reason,
        simulated=run.manifest.simulated,
        scheduled=len(rows),
        ended=outcomes.total(),
        running=sum(row.running for row in rows),
        never_started=len(run.schedule.unstarted()),
        outcomes=dict(outcomes.most_common()),
        lost=sum(row.lost for row in rows),
        graded=sum(row.verdict is not None for row in rows),
        accepted=sum(row.accepted is True for row in rows),
        cost_usd=spent.usd,
        cost_is_lower_bound=spent.unsure > 0,
        time_left_s=_time_left_s(run, rows, wait_s),
    )


def status_text(run: RunFolder, status: Status) -> str:
    progress = [f"{status.ended:,} of {status.scheduled:,} attempts ended"]
    first_tries = status.scheduled - status.ended - status.running
    waiting = {
        "running": status.running,
        "not started": first_tries,
        "to be replaced": status.never_started - first_tries,
    }
    progress += [f"{count:,} {what}" for what, count in waiting.items() if count]
    is_partial = status.cost_is_lower_bound and status.cost_usd is not None
    advice = with_folders(advice_for_lost(rows_of(run)), [run.path]) if status.lost else ""
    fields = {
        "Run": f"{run.path}{' (simulated)' if status.simulated else ''}",
        "State": ": ".join(filter(None, (status.state, status.reason))),
        "Progress": ", ".join(progress),
        "Outcomes": tally(status.outcomes.items()),
        "Passed": f"{status.accepted:,} of {status.graded:,} graded" if status.graded else "",
        "Cost": f"{'at least ' if is_partial else ''}{usd(status.cost_usd)}",
        "Time left": about(status.time_left_s) if status.ended < status.scheduled else "",
        "Lost": f"{status.lost:,}. {advice}" if status.lost else "",
        "Next": _next_step(run, status),
    }
    return printable("\n".join(f"{name:<11}{text}" for name, text in fields.items() if text))


def _pause(run: RunFolder) -> tuple[str | None, float]:
    """The reason for a pause that has not passed yet, and what is left of it."""
    last = next(
        (r for r in reversed(run.records) if isinstance(r, Paused | Started | Opened)), None
    )
    if isinstance(last, Paused):
        waited_s = (datetime.now(UTC) - datetime.fromisoformat(last.at)).total_seconds()
        if waited_s < last.wait_s:
            return str(last.reason), last.wait_s - waited_s
    return None, 0.0


def _stop_reason(run: RunFolder) -> str | None:
    last = next((r for r in reversed(run.records) if isinstance(r, Opened | Closed)), None)
    if isinstance(last, Opened):
        return "its controller was killed or crashed"
    return str(last.reason) if last and last.reason else None


def _time_left_s(run: RunFolder, rows: Sequence[Row], wait_s: float) -> float | None:
    left = [row for row in rows if row.outcome is None]
    timed: dict[str, list[float]] = {}
    for row in rows:
        if row.summary and row.elapsed_s is not None:
            caller_s = row.summary.caller.elapsed_s if row.summary.caller else None
            taken_s = row.elapsed_s + (row.startup_s or 0) + (caller_s or 0)
            timed.setdefault(row.setting, []).append(taken_s)
    if not left or not timed:
        return None if left else 0.0
    # Efforts differ widely in pace.
    pace_s = {setting: fmean(times) for setting, times in timed.items()}
    usual_s = fmean(pace_s.values())
    work_s = sum(pace_s.get(row.setting, usual_s) * (0.5 if row.running else 1) for row in left)
    return round(wait_s + work_s / min(run.of_kind(Opened)[-1].workers, len(left)), 1)


def _next_step(run: RunFolder, status: Status) -> str:
    steps = {
        "stopped": "resume",
        "finished": "report" if status.graded == status.ended else "grade",
    }
    return f"bidbench {steps[status.state]} {quote(str(run.path))}" if status.state in steps else ""
