"""An attempt's summary and transcript, from its events."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from bidbench.ledger.events import Entry, Response, Sent
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Summary
from bidbench.ledger.schedule import Slot
from bidbench.ledger.transcript import Lane, Transcript
from bidbench.reasons import because
from bidbench.replay.referee import Referee
from bidbench.replay.rules import Ending
from bidbench.replay.set_up import uses
from bidbench.replay.terms import Terms, terms_of


@dataclass(frozen=True)
class Replay:
    summary: Summary
    transcript: Transcript
    # The conversation as a caller played by a model had it.
    caller: Transcript | None
    # What no gateway can have recorded. A referee passes over it, and an audit must not.
    impossible: tuple[str, ...] = ()


def replay(entries: Iterable[Entry], terms: Mapping[Lane, Terms]) -> Replay:
    referees = {lane: Referee(lane_terms) for lane, lane_terms in terms.items()}
    impossible, now_s = [], 0.0
    for entry in entries:
        if entry.at_s < now_s:
            impossible.append("its clock runs backwards")
        now_s = entry.at_s
        if (referee := referees.get(entry.lane)) is None:
            impossible.append(f"it has a {entry.lane}, and the run has none")
            continue
        if referee.ending and isinstance(entry.event, Response | Sent):
            impossible.append(f"a response follows its ending as {referee.ending.outcome}")
        referee.see(now_s, entry.event)
    played = conclude(referees["agent"], referees.get("caller"))
    if any(r.ending and r.ending.reason == because("sent_unheld") for r in referees.values()):
        impossible.append(str(because("sent_unheld")))
    return replace(played, impossible=tuple(dict.fromkeys(impossible)))


def terms_of_slot(run: RunFolder, slot: Slot) -> dict[Lane, Terms]:
    return terms_of(run.manifest, slot.setting, run.prompts(slot.case).rules)


def replay_attempt(run: RunFolder, slot: Slot) -> Replay:
    """From its evidence, sealed or not. An attempt that never started has none."""
    record = run.finished.get(slot.id)
    entries = run.entries(record) if record else run.unsealed_entries(slot.id)
    return replay(entries, terms_of_slot(run, slot))


def conclude(agent: Referee, caller: Referee | None = None) -> Replay:
    """The events have run out."""
    summary = _summary(agent)
    if caller is None or not (caller.conversations.turns or caller.ending):
        return Replay(summary, _transcript(agent), None)
    theirs = _summary(caller)
    changes: dict[str, object] = {"caller": theirs}
    if summary.outcome == "completed" and theirs.outcome != "completed":
        reason = because("caller_failed", theirs.reason)
        changes |= {"outcome": theirs.outcome, "reason": reason, "reset_s": theirs.reset_s}
    return Replay(summary.model_copy(update=changes), _transcript(agent), _transcript(caller))


def _transcript(referee: Referee) -> Transcript:
    return Transcript(tuple(referee.conversations.steps), referee.left)


def _summary(referee: Referee) -> Summary:
    ending = referee.end(Ending("interrupted", because("cut_off")))
    # What was left in a workspace is read after the CLI has finished, and is the answer.
    if ending.outcome == "completed" and referee.rules.cli_leads and not referee.left:
        ending = Ending("interrupted", because("workspace_not_recorded"))
    turns = referee.conversations.turns
    # After a power cut, the evidence of an interrupted attempt may lack its last events.
    complete = ending.outcome != "interrupted"
    fields = {
        "outcome": ending.outcome,
        "reason": ending.reason,
        "turns": len(turns),
        "tool_calls": sum(turn.tool_calls for turn in turns),
        "elapsed_s": referee.so_far.elapsed_s if complete else None,
        "reset_s": ending.reset_s,
        "uses": uses(referee.terms.setting.profile, referee.conversations.steps),
        "waited_s": referee.meter.waited_s(referee.so_far.now_s),
    }
    return Summary.model_validate(fields | referee.meter.totals(complete))
