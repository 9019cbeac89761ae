"""One attempt, canary or probe, worked out again from what crossed the wire."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bidbench.audit.findings import Findings
from bidbench.gateway.checks import Rules
from bidbench.gateway.referee import Referee
from bidbench.gateway.replay import Replay, conclude
from bidbench.ledger.events import Entry, Response
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Finished, Probe, Sealing, Summary
from bidbench.ledger.transcript import Lane


class Evidence(NamedTuple):
    entries: list[Entry]
    replayed: Replay


def replay_sealed(
    run: RunFolder, record: Sealing, rules: Mapping[Lane, Rules], found: Findings
) -> Evidence | None:
    """None if the evidence can't be read."""
    with found.reading(record.file):
        entries = list(run.entries(record))
        replayed = _refereed(entries, rules, record.file, found)
        if isinstance(record, Finished | Probe) and record.summary != replayed.summary:
            found.fault(record.file, _difference(record.summary, replayed.summary))
        return Evidence(entries, replayed)
    return None


def _refereed(
    entries: Sequence[Entry], rules: Mapping[Lane, Rules], file: str, found: Findings
) -> Replay:
    """A referee passes over what no gateway can have recorded, and an audit must not."""
    referees = {lane: Referee(lane_rules) for lane, lane_rules in rules.items()}
    now_s = 0.0
    for entry in entries:
        referee = referees[entry.lane]
        if entry.at_s < now_s:
            found.fault(file, "its clock runs backwards")
        if referee.ending and isinstance(entry.event, Response):
            found.fault(file, f"a response follows its ending as {referee.ending.outcome}")
        now_s = entry.at_s
        referee.see(now_s, entry.event)
    return conclude(referees["agent"], referees.get("caller"))


def _difference(recorded: Summary, worked_out: Summary) -> str:
    differences = [
        f"{name} {value!r:.80} where the ledger says {getattr(recorded, name)!r:.80}"
        for name, value in worked_out
        if value != getattr(recorded, name)
    ]
    return f"it gives {'; '.join(differences)}"
