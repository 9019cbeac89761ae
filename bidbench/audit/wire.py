"""One attempt, canary or probe, worked out again from what crossed the wire."""

from collections.abc import Mapping
from typing import NamedTuple

from bidbench.audit.findings import Findings
from bidbench.ledger.events import Entry
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Finished, Judged, Probe, Sealing, Summary
from bidbench.ledger.transcript import Lane
from bidbench.reasons import QUOTED
from bidbench.replay.result import Replay, replay
from bidbench.replay.terms import Terms


class Evidence(NamedTuple):
    entries: list[Entry]
    replayed: Replay


def replay_sealed(
    run: RunFolder, record: Sealing, terms: Mapping[Lane, Terms], found: Findings
) -> Evidence | None:
    """None if the evidence can't be read."""
    with found.reading():
        entries = list(run.entries(record))
        replayed = replay(entries, terms)
        check_replay(run, record, replayed, found)
        if isinstance(record, Finished) and _hides_events(run, record):
            found.fault(record.file, "the ledger passes over lines of it that are events")
        return Evidence(entries, replayed)
    return None


def check_replay(run: RunFolder, record: Sealing, replayed: Replay, found: Findings) -> None:
    for what in replayed.impossible:
        found.fault(record.file, what)
    if isinstance(record, Finished | Probe | Judged):
        worked_out = replayed.summary
        if run.manifest.format == 1:
            worked_out = _in_the_words_of(record.summary, worked_out)
        if record.summary != worked_out:
            found.fault(record.file, _difference(record.summary, worked_out))


def _in_the_words_of(recorded: Summary, worked_out: Summary) -> Summary:
    """Format 1 stored a sentence for a reason, read fewer kinds of wait, and had no `most_usd`."""
    changes: dict[str, object] = {}
    if recorded.reason and recorded.reason.code == QUOTED:
        changes = {"reason": recorded.reason, "reset_s": recorded.reset_s, "most_usd": None}
    if recorded.caller and worked_out.caller:
        changes["caller"] = _in_the_words_of(recorded.caller, worked_out.caller)
    return worked_out.model_copy(update=changes)


def _hides_events(run: RunFolder, record: Finished) -> bool:
    """Else a wrong answer could be passed off as an attempt that was cut off."""
    lines = record.readable_lines
    return lines is not None and lines != len(run.unsealed_entries(record.attempt))


def _difference(recorded: Summary, worked_out: Summary) -> str:
    differences = [
        f"{name} {value!r:.80} where the ledger says {getattr(recorded, name)!r:.80}"
        for name, value in worked_out
        if value != getattr(recorded, name)
    ]
    return f"it gives {'; '.join(differences)}"
