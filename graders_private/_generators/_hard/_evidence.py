"""Choosing an office's conventions, the records that show them, and the records to ask about."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, islice

from ._practice import (
    ALL_BUT_A_PAIR,
    EVERYWHERE,
    NOWHERE,
    ONE_PAIR,
    PARTIAL,
    Practice,
    Record,
    Rules,
    Search,
    TooOpenError,
)


@dataclass(frozen=True)
class Dials:
    in_force: int
    # Conventions that hold for one value of a column, and those that turn on both columns.
    narrow: int
    paired: int
    slips: int
    # The chance of each thing that is out of the ordinary in a record.
    busy: float
    # The fewest conventions that are at work in any record.
    together: int

    @property
    def scopes(self) -> tuple[int, ...]:
        return PARTIAL + (ONE_PAIR + ALL_BUT_A_PAIR) * bool(self.paired)


DIALS = (
    Dials(in_force=2, narrow=0, paired=0, slips=1, busy=0.2, together=0),
    Dials(in_force=5, narrow=0, paired=0, slips=2, busy=0.35, together=0),
    Dials(in_force=8, narrow=4, paired=0, slips=3, busy=0.55, together=0),
    Dials(in_force=9, narrow=3, paired=2, slips=5, busy=0.65, together=3),
    Dials(in_force=9, narrow=2, paired=4, slips=6, busy=0.85, together=4),
)
_LEAST_RECORDS = 40
_LEAST_SHOWINGS = 5
_PATIENCE = 2500

# A measure of a record, and whether its convention is at work there.
Mark = tuple[float, bool]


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


def is_covered(mark: Mark, shown: list[Mark]) -> bool:
    """A count must have been seen. An amount may also lie between neighbours that behave as it."""
    value, is_at_work = mark
    if mark in shown or isinstance(value, int):
        return mark in shown
    below = max((one for one in shown if one[0] <= value), default=None)
    above = min((one for one in shown if one[0] >= value), default=None)
    return bool(below and above and below[1] == above[1] == is_at_work)


def draw_evidence(rng: random.Random, practice: Practice, level: int, questions: int) -> Evidence:
    """Records that exactly one set of rules fits."""
    dials = DIALS[level - 1]
    slips = min(dials.slips, practice.slip.most) if practice.slip else 0
    for _ in range(200):
        with suppress(TooOpenError):
            office = _Office(rng, practice, dials)
            office.add_footholds()
            office.add_counterexamples()
            shown = office.shown(slips)
            if len(list(islice(Search(practice, dials.scopes).fits(shown, slips), 2))) == 1:
                return Evidence(office.rules, shown, slips, office.questions(questions))
    raise RuntimeError("No records settled the conventions.")


class _Office:
    def __init__(self, rng: random.Random, practice: Practice, dials: Dials) -> None:
        self._rng, self._practice, self._busy = rng, practice, dials.busy
        self._scopes, self._together = dials.scopes, min(dials.together, practice.most_together)
        # Few conventions hold for one pair alone, or few would meet in a record.
        kinds = [
            *[PARTIAL] * dials.narrow,
            *[ALL_BUT_A_PAIR, ONE_PAIR, ALL_BUT_A_PAIR, ALL_BUT_A_PAIR][: dials.paired],
        ]
        rules = dict(without({}, *practice.conventions))
        for n, name in enumerate(rng.sample(list(practice.conventions), dials.in_force)):
            scope = rng.choice(kinds[n]) if n < len(kinds) else EVERYWHERE
            rules[name] = scope, rng.choice(practice.conventions[name])
        self.rules: Rules = rules
        # Each record, its right outcome, and the conventions that could matter to it.
        self._records: list[tuple[Record, int | str, list[str]]] = []

    def add_footholds(self) -> None:
        """A way in: after the first record, each brings in one convention beyond those before."""
        seen: Counter[str] = Counter()
        showings = 1 if self._together else 2

        def fresh(record: Record) -> list[str]:
            return [name for name in dict.fromkeys(self._entry(record)[2]) if seen[name] < showings]

        def is_foothold(record: Record) -> bool:
            if len(names := fresh(record)) != max(1, self._together - len(seen)):
                return False
            return set(names).intersection(in_force(self.rules)) <= set(self._at_work(record))

        # The later ones are as busy as any record, so that few conventions are ever seen alone.
        while (done := seen.total() / showings / len(self.rules)) < 1:
            record = self._find(is_foothold, 0.2 + (self._busy - 0.2) * done)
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

        def miskeyings(record: Record) -> Sequence[int | str]:
            return self._practice.miskeyings(self._entry(record)[1])

        for _ in range(slips):
            record = self._find(lambda one: bool(miskeyings(one)), self._busy)
            shown.append((record, self._rng.choice(miskeyings(record))))
        self._rng.shuffle(shown)
        return shown

    def questions(self, count: int) -> list[Record]:
        """Each convention matters to one, and two meet only if a record shows how they combine."""
        known = [(record, self._at_work(record)) for record, _, _ in self._records]
        met = {pair for _, at_work in known for pair in combinations(at_work, 2)}
        marks: defaultdict[int, list[Mark]] = defaultdict(list)
        for record, at_work in known:
            for place, mark in self._marks(record, at_work):
                marks[place].append(mark)
        names, asked = in_force(self.rules), []
        for n in range(count):

            def is_fair(record: Record, name: str = names[n % len(names)]) -> bool:
                at_work = self._at_work(record)
                return (
                    name in at_work
                    and met.issuperset(combinations(at_work, 2))
                    and all(is_covered(m, marks[at]) for at, m in self._marks(record, at_work))
                )

            asked.append(self._find(is_fair, self._busy))
        self._rng.shuffle(asked)
        return asked

    def _marks(self, record: Record, at_work: list[str]) -> Iterator[tuple[int, Mark]]:
        """By their places, the measures of the conventions that hold for the record."""
        for place, (name, value) in enumerate(self._practice.measures(record)):
            if self.rules[name][0] & self._practice.scopes_of(record):
                yield place, (value, name in at_work)

    def _rivals(self) -> Iterator[tuple[str, Rules, int]]:
        for name in in_force(self.rules):
            yield name, without(self.rules, name), _LEAST_SHOWINGS
        for name, (scope, option) in self.rules.items():
            for other in self._practice.conventions[name]:
                for where in (EVERYWHERE, *self._scopes):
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
            if wanted(record) and self._is_crowded(record) and not self._is_on_a_half(record):
                return record
        raise TooOpenError

    def _is_crowded(self, record: Record) -> bool:
        return not self._together or len(self._at_work(record)) >= self._together

    def _is_on_a_half(self, record: Record) -> bool:
        value = self._practice.unrounded(record, self.rules, [])
        return (
            not isinstance(value, str) and abs(value * 10**self._practice.places % 1 - 0.5) < 0.01
        )
