"""One row for each scheduled attempt: what statistics, pages and exports all start from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from bidbench.ledger.folder import RunFolder
from bidbench.ledger.grades import Verdict
from bidbench.ledger.outcomes import OUTCOMES, Cause, Outcome
from bidbench.ledger.records import Summary
from bidbench.ledger.schedule import Slot
from bidbench.ledger.writer import is_live
from bidbench.reasons import because
from bidbench.replay.result import Replay, replay_attempt
from bidbench.suite.case import Kind

FailureCause = Cause | Literal["wrong_answer"]
# The fields that a row copies from its summary.
_MEASURED = (
    *("outcome", "detail", "turns", "responses", "tool_calls", "resends", "served_model"),
    *("prompt_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"),
    *("cost_usd", "cost_cached_usd", "cost_is_lower_bound", "elapsed_s", "model_s"),
)
_UNSEALED = {
    "outcome": "interrupted",
    "reason": because("cut_off"),
    **dict.fromkeys(("prompt_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")),
    "cost_is_lower_bound": True,
    "elapsed_s": None,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """None is unknown. An attempt that never started, or is still running, has no outcome."""

    attempt: str
    setting: str
    case: str
    repeat: int
    kind: Kind
    workflow: str
    tier: str | None
    cluster: str
    simulated: bool
    # The lost attempts that this one stands in for.
    replaces: tuple[str, ...] = ()
    running: bool = False
    outcome: Outcome | None = None
    # None for a completed attempt that has not been graded yet.
    accepted: bool | None = None
    # From 0 to 1, and None just when `accepted` is.
    score: float | None = None
    # Why it was not accepted. Work that its grader could not grade is lost to `infrastructure`.
    cause: FailureCause | None = None
    detail: str | None = None
    turns: int | None = None
    responses: int | None = None
    tool_calls: int | None = None
    resends: int | None = None
    served_model: str | None = None
    prompt_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    cost_usd: float | None = None
    cost_cached_usd: float | None = None
    cost_is_lower_bound: bool | None = None
    elapsed_s: float | None = None
    model_s: float | None = None
    startup_s: float | None = None
    model_judged: bool = False
    # The calls that were made to the judge about it. Nothing of them is in the figures above.
    judge_calls: tuple[Summary, ...] = ()
    summary: Summary | None = None
    verdict: Verdict | None = None
    # Which use of `extend` scheduled it, from 1. 0 if the run began with it.
    extension: int = 0

    @property
    def lost(self) -> bool:
        return self.cause == "infrastructure"

    @property
    def grader_failed(self) -> bool:
        return self.lost and self.outcome == "completed"


def advice_for_lost(rows: Sequence[Row]) -> str:
    advice = []
    if any(row.lost and not row.grader_failed for row in rows):
        advice.append("`bidbench resume RUN --replace-lost` runs the lost attempts again.")
    if any(row.grader_failed for row in rows):
        advice.append("Where a grader failed, `bidbench grade RUN` tries it again.")
    return " ".join(advice)


def rows_of(run: RunFolder) -> list[Row]:
    """In the order of the schedule, with the latest grades."""
    live = len(run.started) > len(run.finished) and is_live(run)
    return [_row(run, slot, replaces, live) for slot, replaces in run.schedule.counted()]


def replaced_row(run: RunFolder, attempt: str) -> Row:
    """Of a lost attempt that no longer counts."""
    return _row(run, run.schedule.slots[attempt], (), live=False)


def replay_of(run: RunFolder, row: Row) -> Replay:
    """The steps of an attempt that has started, from its wire evidence."""
    return replay_attempt(run, run.schedule.slots[row.attempt])


def _row(run: RunFolder, slot: Slot, replaces: tuple[str, ...], live: bool) -> Row:
    case, finished = run.cases[slot.case], run.finished.get(slot.id)
    unsealed = slot.id in run.started and finished is None
    summary = finished.summary if finished else None
    if unsealed and not live:
        summary = replay_attempt(run, slot).summary.model_copy(update=_UNSEALED)
    verdict = run.grades.verdicts.get(slot.id) if run.grades else None
    accepted, score, cause = _judged(summary, verdict)
    measured = {name: getattr(summary, name) for name in _MEASURED if summary}
    if verdict and verdict.ungraded:
        measured["detail"] = str(verdict.ungraded)
    return Row(
        attempt=slot.id,
        setting=slot.setting,
        case=slot.case,
        repeat=slot.repeat,
        kind=case.kind,
        workflow=case.workflow,
        tier=case.tier,
        cluster=case.cluster,
        simulated=run.manifest.simulated,
        replaces=replaces,
        running=unsealed and live,
        accepted=accepted,
        score=score,
        cause=cause,
        startup_s=finished.startup_s if finished else None,
        model_judged=bool(verdict and verdict.model_judged),
        judge_calls=tuple(record.summary for record in run.judged.get(slot.id, ())),
        summary=summary,
        verdict=verdict,
        extension=run.schedule.extension_of(slot),
        **measured,
    )


def _judged(
    summary: Summary | None, verdict: Verdict | None
) -> tuple[bool | None, float | None, FailureCause | None]:
    if summary and summary.outcome != "completed":
        return False, 0.0, OUTCOMES[summary.outcome].cause
    if summary and verdict and verdict.ungraded:
        return False, 0.0, "infrastructure"
    if summary and verdict:
        return verdict.accepted, verdict.score, None if verdict.accepted else "wrong_answer"
    return None, None, None
