"""Outcomes for attempts that no CLI will finish."""

from hashlib import sha256

from bidbench.ledger import events
from bidbench.ledger.folder import evidence_file
from bidbench.ledger.records import Finished, Started
from bidbench.ledger.schedule import Slot
from bidbench.ledger.writer import Ledger
from bidbench.reasons import because
from bidbench.replay.result import replay, terms_of_slot


def recover(ledger: Ledger) -> None:
    """Finish every started attempt from the evidence that it left. None is ever run again."""
    unsealed = ledger.run.schedule.unsealed()
    # A garbled file can't say which blobs are its own, so each of these attempts lists them all.
    blobs = ledger.blobs.left_by_a_crash() if unsealed else []
    ledger.blobs.sync(blobs)
    for slot in unsealed:
        _seal(ledger, slot, tuple(blobs))


def count_unshowable(ledger: Ledger, slot: Slot, why: str) -> Finished:
    """An attempt at a case that its CLI can't be shown ends as `client_limit`, at no cost."""
    ledger.append(Started(attempt=slot.id))
    with ledger.recording(slot.id) as recording:
        recording.write(events.Entry(0, "agent", events.Stop.of(because("unshowable", why=why))))
    return _seal(ledger, slot, ())


def _seal(ledger: Ledger, slot: Slot, blobs: tuple[str, ...]) -> Finished:
    data, entries = ledger.abandoned(slot.id), ledger.run.unsealed_entries(slot.id)
    record = Finished(
        attempt=slot.id,
        summary=replay(entries, terms_of_slot(ledger.run, slot)).summary,
        startup_s=None,
        file=evidence_file(slot.id),
        sha256=sha256(data).hexdigest(),
        blobs=blobs,
        readable_lines=len(entries) if len(entries) < data.count(b"\n") else None,
    )
    ledger.append(record)
    return record
