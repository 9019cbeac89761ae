"""Which attempts a run holds and how far each has got, worked out from its records alone."""

from collections.abc import Iterable
from typing import NamedTuple

from bidbench.ledger.records import Finished, Record, Replaced, Started


class Slot(NamedTuple):
    """One scheduled attempt."""

    id: str
    setting: str
    case: str
    repeat: int


class Schedule:
    """The controller, the audit and the report all read a run's records through this."""

    def __init__(self, frozen: Iterable[tuple[str, str, int]]) -> None:
        # By id, in the order of dispatch.
        self.slots: dict[str, Slot] = {}
        self.started: dict[str, Started] = {}
        self.finished: dict[str, Finished] = {}
        # A lost attempt's id to that of its replacement.
        self.replaced_by: dict[str, str] = {}
        for setting, case, repeat in frozen:
            self._add(setting, case, repeat)

    def see(self, record: Record) -> str | None:
        """Take in the next record. Returns why no controller can have written it, if none can."""
        match record:
            case Started(attempt=id):
                if id not in self.slots or id in self.started:
                    return f"attempt {id} is not in the schedule, or starts again"
                self.started[id] = record
            case Finished(attempt=id):
                if id not in self.started or id in self.finished:
                    return f"attempt {id} finishes without a start, or a second time"
                self.finished[id] = record
            case Replaced(attempts=ids):
                if list(ids) != self.lost():
                    return "it replaces other attempts than all the lost ones"
                for id in ids:
                    self.replaced_by[id] = self._add(*self.slots[id][1:]).id
        return None

    def unstarted(self) -> list[Slot]:
        return [slot for id, slot in self.slots.items() if id not in self.started]

    def lost(self) -> list[str]:
        """Those that have no replacement yet, by their cause alone."""
        lost = (id for id, record in self.finished.items() if record.summary.is_lost)
        return sorted((id for id in lost if id not in self.replaced_by), key=int)

    def counted(self) -> list[tuple[Slot, tuple[str, ...]]]:
        """For each setting, case and repeat: the attempt that counts, and the lost ones before it.

        A lost attempt counts until its replacement has started.
        """
        replacements, found = set(self.replaced_by.values()), []
        for id in (id for id in self.slots if id not in replacements):
            earlier = []
            while self.replaced_by.get(id) in self.started:
                earlier.append(id)
                id = self.replaced_by[id]
            found.append((self.slots[id], tuple(earlier)))
        return found

    def unsealed(self) -> list[Slot]:
        """Running, or left by a controller that was killed."""
        return [self.slots[id] for id in self.started if id not in self.finished]

    def _add(self, setting: str, case: str, repeat: int) -> Slot:
        slot = Slot(f"{len(self.slots) + 1:05}", setting, case, repeat)
        self.slots[slot.id] = slot
        return slot
