"""Which attempts a run holds and how far each has got, worked out from its records alone."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bidbench.ledger.records import Finished, Record, Replaced, Reviewed, Started


class Slot(NamedTuple):
    """One scheduled attempt."""

    id: str
    setting: str
    case: str
    repeat: int


class Drop(NamedTuple):
    beaten_by: str
    round: int
    # The settings that were left in that round.
    among: int


class Schedule:
    """The controller, the audit and the report all read a run's records through this."""

    def __init__(self, frozen: Iterable[tuple[str, str, int]], rounds: Sequence[int] = ()) -> None:
        # By id, in the order of dispatch. What a dropped setting never ran is taken out.
        self.slots: dict[str, Slot] = {}
        self.started: dict[str, Started] = {}
        self.finished: dict[str, Finished] = {}
        # A lost attempt's id to that of its replacement.
        self.replaced_by: dict[str, str] = {}
        self.dropped: dict[str, Drop] = {}
        self.reviews = 0
        self._issued = self._extensions = 0
        self._extension_of: dict[tuple[str, int], int] = {}
        # Each case and repeat, to its place in the order.
        self._blocks: dict[tuple[str, int], int] = {}
        for setting, case, repeat in frozen:
            self._add(setting, case, repeat)
            self._blocks.setdefault((case, repeat), len(self._blocks))
        # The settings that the run began with, less the dropped ones.
        self.contending = list(dict.fromkeys(slot.setting for slot in self.slots.values()))
        self._rounds = rounds

    def see(self, record: Record) -> str | None:
        """Take in the next record. Returns why no controller can have written it, if none can."""
        match record:
            case Started(attempt=id):
                if id not in self.slots or id in self.started:
                    return f"attempt {id} is not in the schedule, or starts again"
                self.started[id] = record
                if not self._is_due(self.slots[id]):
                    return f"attempt {id} starts before the round before it was reviewed"
            case Finished(attempt=id):
                if id not in self.started or id in self.finished:
                    return f"attempt {id} finishes without a start, or a second time"
                self.finished[id] = record
            case Replaced(attempts=ids):
                if list(ids) != self.lost():
                    return "it replaces other attempts than all the lost ones"
                for id in ids:
                    self.replaced_by[id] = self._add(*self.slots[id][1:]).id
            case Reviewed():
                return self._review(record)
        return None

    def extend(self, more: Iterable[tuple[str, str, int]]) -> None:
        self._extensions += 1
        for setting, case, repeat in more:
            if setting not in self.dropped:
                self._add(setting, case, repeat)
                self._extension_of[setting, repeat] = self._extensions

    def extension_of(self, slot: Slot) -> int:
        """From 1, or 0 if the run began with it."""
        return self._extension_of.get((slot.setting, slot.repeat), 0)

    def due(self) -> list[Slot]:
        """The attempts that may start before the next review."""
        return [slot for slot in self.unstarted() if self._is_due(slot)]

    def awaits_review(self) -> bool:
        return self._has_review_ahead and not (self.due() or self.unsealed())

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

    @property
    def _has_review_ahead(self) -> bool:
        return self.reviews < len(self._rounds) and len(self.contending) > 1

    def _is_due(self, slot: Slot) -> bool:
        return (
            not self._has_review_ahead
            or self._blocks[slot.case, slot.repeat] < self._rounds[self.reviews]
        )

    def _review(self, record: Reviewed) -> str | None:
        if not self.awaits_review():
            return "a review, though no round has just ended"
        if not record.dropped.keys() < set(self.contending):
            return "it drops a setting that is not in the running, or every one"
        self.reviews += 1
        for name, winner in record.dropped.items():
            self.dropped[name] = Drop(winner, self.reviews, len(self.contending))
        self.contending = [name for name in self.contending if name not in self.dropped]
        for slot in self.unstarted():
            if slot.setting in record.dropped:
                del self.slots[slot.id]
        return None

    def _add(self, setting: str, case: str, repeat: int) -> Slot:
        self._issued += 1
        slot = Slot(f"{self._issued:05}", setting, case, repeat)
        self.slots[slot.id] = slot
        return slot
