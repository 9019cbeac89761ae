"""Choosing an office's conventions, the records that show them, and the records to ask about."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, islice

from ._practice import (
    EVERYWHERE,
    NOWHERE,
    PARTIAL,
    Practice,
    Record,
    Rules,
    Search,
    TooOpenError,
    swaps,
)

# By level: the conventions in force, those of them with a narrow scope, and mis-keyed records.
_IN_FORCE = (2, 4, 6, 8, 9)
_NARROW = (0, 0, 2, 4, 6)
_SLIPS = (1, 2, 3, 3, 4)
_BUSY = (0.2, 0.3, 0.42, 0.55, 0.68)
_LEAST_RECORDS = 40
_LEAST_SHOWINGS = 5
_PATIENCE = 1500


@dataclass(frozen=True)
class Evidence:
    rules: Rules
    shown: list[tuple[Record, int | str]]
    slips: int
    asked: list[Record]


def in_force(rules: Rules) -> list[str]:
    return [name for name, (scope, _) in rules.items() if scope != NOWHERE]


def without(rules: Rules, *names: str) -> Rules:
    return {**rules, **dict.fromkeys(names, (NOWHERE, None))}


def draw_evidence(rng: random.Random, practice: Practice, level: int, questions: int) -> Evidence:
    """Records that exactly one set of rules fits."""
    slips = _SLIPS[level - 1] * practice.miskeyed
    for _ in range(200):
        with suppress(TooOpenError):
            office = _Office(rng, practice, level)
            office.add_footholds()
            office.add_counterexamples()
            shown = office.shown(slips)
            if len(list(islice(Search(practice).fits(shown, slips), 2))) == 1:
                return Evidence(office.rules, shown, slips, office.questions(questions))
    raise RuntimeError("No records settled the conventions.")


class _Office:
    def __init__(self, rng: random.Random, practice: Practice, level: int) -> None:
        self._rng, self._practice, self._busy = rng, practice, _BUSY[level - 1]
        chosen = rng.sample(list(practice.conventions), _IN_FORCE[level - 1])
        rules = dict(without({}, *practice.conventions))
        for n, name in enumerate(chosen):
            scope = rng.choice(PARTIAL) if n < _NARROW[level - 1] else EVERYWHERE
            rules[name] = scope, rng.choice(practice.conventions[name])
        self.rules: Rules = rules
        # Each record, its right outcome, and the conventions that could matter to it.
        self._records: list[tuple[Record, int | str, list[str]]] = []

    def add_footholds(self) -> None:
        """Each convention shows twice with no others but those that have shown before it."""
        seen: Counter[str] = Counter()

        def fresh(record: Record) -> list[str]:
            return [name for name in dict.fromkeys(self._entry(record)[2]) if seen[name] < 2]

        def is_foothold(record: Record) -> bool:
            if len(names := fresh(record)) != 1:
                return False
            return self.rules[names[0]][0] == NOWHERE or names[0] in self._at_work(record)

        # The later ones are as busy as any record, so that few conventions are ever seen alone.
        for n in range(steps := 2 * len(self.rules)):
            record = self._find(is_foothold, 0.2 + (self._busy - 0.2) * n / steps)
            seen.update(fresh(record))
            self._records.append(self._entry(record))
        while len(self._records) < _LEAST_RECORDS:
            self._records.append(self._entry(self._find(bool, self._busy)))

    def add_counterexamples(self) -> None:
        """Any change to one convention goes against some records, and not only the one."""
        for name, rival, needed in self._rivals():

            def differs(record: Record, rival: Rules = rival) -> bool:
                outcome = self._practice.outcome
                return outcome(record, rival) != outcome(record, self.rules)

            against = (
                record
                for record, right, asked in self._records
                if name in asked and self._practice.outcome(record, rival) != right
            )
            for _ in range(needed - len(list(islice(against, needed)))):
                self._records.append(self._entry(self._find(differs, self._busy)))

    def shown(self, slips: int) -> list[tuple[Record, int | str]]:
        """The mis-keyed records are extra, so that no evidence rests on them."""
        shown = [(record, right) for record, right, _ in self._records]
        for _ in range(slips):
            record = self._find(lambda one: bool(swaps(self._entry(one)[1])), self._busy)
            shown.append((record, self._rng.choice(swaps(self._entry(record)[1]))))
        self._rng.shuffle(shown)
        return shown

    def questions(self, count: int) -> list[Record]:
        """Each convention matters to one, and two meet only if a record shows how they combine."""
        met = {pair for one in self._records for pair in combinations(self._at_work(one[0]), 2)}
        names, asked = in_force(self.rules), []
        for n in range(count):

            def is_fair(record: Record, name: str = names[n % len(names)]) -> bool:
                at_work = self._at_work(record)
                return name in at_work and met.issuperset(combinations(at_work, 2))

            asked.append(self._find(is_fair, self._busy))
        self._rng.shuffle(asked)
        return asked

    def _rivals(self) -> Iterator[tuple[str, Rules, int]]:
        for name in in_force(self.rules):
            yield name, without(self.rules, name), _LEAST_SHOWINGS
        for name, (scope, option) in self.rules.items():
            for other in self._practice.conventions[name]:
                for where in (EVERYWHERE, *PARTIAL):
                    if (where, other) != (scope, option):
                        is_near = where == scope or other == option
                        yield name, {**self.rules, name: (where, other)}, 1 + is_near

    def _at_work(self, record: Record) -> list[str]:
        _, right, asked = self._entry(record)
        return [
            name
            for name in in_force(self.rules)
            if name in asked and self._practice.outcome(record, without(self.rules, name)) != right
        ]

    def _entry(self, record: Record) -> tuple[Record, int | str, list[str]]:
        asked: list[str] = []
        return record, self._practice.outcome(record, self.rules, asked), asked

    def _find(self, wanted: Callable[[Record], bool], busy: float) -> Record:
        for _ in range(_PATIENCE):
            record = self._practice.draw(self._rng, busy)
            if wanted(record) and not self._is_on_a_half(record):
                return record
        raise TooOpenError

    def _is_on_a_half(self, record: Record) -> bool:
        value = self._practice.unrounded(record, self.rules, [])
        return (
            not isinstance(value, str) and abs(value * 10**self._practice.places % 1 - 0.5) < 0.01
        )
