"""An attempt's summary and transcript, from its events."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from bidbench.gateway.checks import Rules
from bidbench.gateway.cost import total_usd
from bidbench.gateway.referee import Referee
from bidbench.ledger.events import Entry
from bidbench.ledger.records import Summary
from bidbench.ledger.transcript import Lane, Replied, Transcript
from bidbench.text import well_formed


@dataclass(frozen=True)
class Replay:
    summary: Summary
    transcript: Transcript
    # The conversation as a caller played by a model had it.
    caller: Transcript | None


def replay(entries: Iterable[Entry], rules: Mapping[Lane, Rules]) -> Replay:
    referees = {lane: Referee(lane_rules) for lane, lane_rules in rules.items()}
    for entry in entries:
        referees[entry.lane].see(entry.at_s, entry.event)
    return conclude(referees["agent"], referees.get("caller"))


def conclude(agent: Referee, caller: Referee | None = None) -> Replay:
    summary = _summary(agent)
    if caller is None or not (caller.turns or caller.ending):
        return Replay(summary, _transcript(agent), None)
    theirs = _summary(caller)
    changes: dict[str, object] = {"caller": theirs}
    if summary.outcome == "completed" and theirs.outcome != "completed":
        detail = f"the caller: {theirs.detail}"
        changes |= {"outcome": theirs.outcome, "detail": detail, "reset_s": theirs.reset_s}
    return Replay(summary.model_copy(update=changes), _transcript(agent), _transcript(caller))


def _transcript(referee: Referee) -> Transcript:
    return Transcript(tuple(referee.steps), referee.state)


def _summary(referee: Referee) -> Summary:
    referee.abandon()
    ending = referee.ending
    assert ending is not None
    replies = [step for step in referee.steps if isinstance(step, Replied)]
    usages = [reply.usage for reply in replies]
    # After a power cut, the evidence of an interrupted attempt may lack its last events.
    sure = ending.outcome != "interrupted"
    prompts_known = sure and all(usage.prompt is not None for usage in usages)
    outputs_known = sure and all(usage.output is not None for usage in usages)
    priced = [reply for reply in replies if reply.cost_usd is not None]
    cached = [reply.cost_cached_usd for reply in priced if reply.cost_cached_usd is not None]
    cost_known = bool(priced) or (sure and not replies)
    return Summary(
        outcome=ending.outcome,
        detail=well_formed(ending.detail),
        turns=len(referee.turns),
        responses=referee.responses,
        tool_calls=referee.tool_calls,
        served_model=referee.served_model,
        prompt_tokens=sum(u.prompt or 0 for u in usages) if prompts_known else None,
        output_tokens=sum(u.output or 0 for u in usages) if outputs_known else None,
        cache_read_tokens=sum(u.cache_read for u in usages) if prompts_known else None,
        cache_write_tokens=sum(u.cache_write for u in usages) if prompts_known else None,
        cost_usd=total_usd(reply.cost_usd or 0 for reply in priced) if cost_known else None,
        cost_cached_usd=total_usd(cached) if cost_known and len(cached) == len(priced) else None,
        cost_is_lower_bound=not (prompts_known and outputs_known and len(priced) == len(replies)),
        elapsed_s=referee.elapsed_s if sure else None,
        model_s=round(sum(reply.duration_s for reply in replies), 6),
        reset_s=ending.reset_s,
    )
