"""Outcomes for attempts that no CLI will finish."""

from collections.abc import Iterable
from hashlib import sha256

from bidbench.agents import rules_of
from bidbench.gateway.replay import replay
from bidbench.ledger import events
from bidbench.ledger.evidence import decode
from bidbench.ledger.folder import evidence_file
from bidbench.ledger.manifest import Manifest, Slot
from bidbench.ledger.records import Finished, Started
from bidbench.ledger.writer import Ledger


def seal_abandoned(ledger: Ledger, manifest: Manifest, slots: Iterable[Slot]) -> list[Finished]:
    """Finish started attempts from the evidence that they left. None is ever run again."""
    records = []
    for slot in slots:
        data = ledger.abandoned(slot.id)
        record = Finished(
            attempt=slot.id,
            summary=replay(decode(data), rules_of(manifest, slot.setting)).summary,
            startup_s=None,
            file=evidence_file(slot.id),
            sha256=sha256(data).hexdigest(),
        )
        ledger.append(record)
        records.append(record)
    return records


def count_unshowable(ledger: Ledger, manifest: Manifest, slot: Slot) -> Finished:
    """An attempt at a case that its CLI can't be shown ends as `client_limit`, at no cost."""
    stop = events.Stop("unshowable", manifest.unshowable[slot.setting][slot.case])
    ledger.append(Started(attempt=slot.id))
    with ledger.recording(slot.id) as recording:
        recording.write(events.Entry(0, "agent", stop))
    return seal_abandoned(ledger, manifest, [slot])[0]
