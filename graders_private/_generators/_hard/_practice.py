"""An office's unwritten conventions, and the search for every set of them that fits its records.

A convention has one of its options, and a scope: nowhere, everywhere, one value of one of two
columns, one pair of their values, or all but one pair. A model asks for a convention only where it
could matter, so the search branches only on what a record needs, and is still exhaustive.
"""

import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

Record = dict[str, Any]
Option = tuple[Any, ...]
Rule = Callable[[str], Option | None]
# For each convention, the scopes that it may have, as bits, and its option if that is known.
Rules = Mapping[str, tuple[int, Option | None]]

NOWHERE, EVERYWHERE = 1, 2
PARTIAL = (4, 8, 16, 32)
ONE_PAIR = (64, 128, 256, 512)
ALL_BUT_A_PAIR = (1024, 2048, 4096, 8192)
# The reference solution makes the same search, and this keeps it well inside the CPU limit.
_MAX_TRIES = 50_000


class TooOpenError(Exception):
    """The records leave more to search than a solver could."""


@dataclass(frozen=True)
class Slip:
    """A way to mis-key a result."""

    words: str
    outcomes: Callable[[Any], Sequence[int | str]]
    # A slip that a wrong rule could also give makes the search longer, so there are fewer.
    most: int = 6


def swaps(figure: int) -> list[int]:
    text = str(figure)
    pairs = (n for n in range(len(text) - 1) if text[n] != text[n + 1] and text[n] != "-")
    return [int(text[:n] + text[n + 1] + text[n] + text[n + 2 :]) for n in pairs]


SWAP = Slip("by swapping two neighbouring digits", swaps)


@dataclass(frozen=True, kw_only=True)
class Practice:
    conventions: Mapping[str, Sequence[Option]]
    # Two columns, with two values each.
    scopes: Mapping[str, tuple[str, str]]
    # The second argument is the chance of each thing that is out of the ordinary.
    draw: Callable[[random.Random, float], Record]
    model: Callable[[Record, Rule], float | str]
    # The names of the first and last columns.
    key: str
    result: str
    places: int = 0
    # None where results have so few values that a wrong one could not be told from a right one.
    slip: Slip | None = SWAP
    # The most conventions that can be made to work together in every record.
    most_together: int = 4
    # What each convention's limits and steps turn on. An int is a count, and a float is an amount.
    measures: Callable[[Record], Sequence[tuple[str, float]]] = lambda _: ()

    def scopes_of(self, record: Record) -> int:
        (one, ones), (two, twos) = self.scopes.items()
        a, b = ones.index(record[one]), twos.index(record[two])
        pair = 1 << 2 * a + b
        return EVERYWHERE | 4 << a | 16 << b | pair << 6 | (15 - pair) << 10

    def miskeyings(self, outcome: int | str) -> Sequence[int | str]:
        return self.slip.outcomes(outcome) if self.slip else ()

    def unrounded(
        self, record: Record, rules: Rules, asked: list[str], here: int = 0
    ) -> float | str:
        """Adds the conventions that the model asks for to `asked`. `here` is its scopes."""
        here = here or self.scopes_of(record)

        def rule(name: str) -> Option | None:
            asked.append(name)
            scopes, option = rules[name]
            return (option or self.conventions[name][0]) if scopes & here else None

        return self.model(record, rule)

    def outcome(self, record: Record, rules: Rules, asked: list[str] | None = None) -> int | str:
        return self.rounded(self.unrounded(record, rules, [] if asked is None else asked))

    def rounded(self, value: float | str) -> int | str:
        """A figure is given in units of its last place."""
        return value if isinstance(value, str) else math.floor(value * 10**self.places + 0.5)


def options(*choices: Sequence[Any]) -> list[Option]:
    return list(product(*choices))


class _Reading(NamedTuple):
    record: Record
    here: int
    shown: int | str
    worked: int | str
    # The conventions that must be settled before `worked` counts, and the ways to settle them.
    unsettled: list[str]
    ways: int


class Search:
    def __init__(self, practice: Practice, scopes: Sequence[int]) -> None:
        self._practice = practice
        self._unknown = NOWHERE + EVERYWHERE + sum(scopes), None
        self._tries = 0

    def fits(self, shown: Sequence[tuple[Record, int | str]], slips: int) -> Iterator[Rules]:
        """Every set of rules that gives all the figures, but for `slips` that are mis-keyed."""
        rules = dict.fromkeys(self._practice.conventions, self._unknown)
        readings = [
            self._read(one, self._practice.scopes_of(one), value, rules) for one, value in shown
        ]
        return self._descend(readings, rules, slips)

    def _descend(self, readings: list[_Reading], rules: Rules, slips: int) -> Iterator[Rules]:
        if not readings:
            yield rules
            return
        for wider in self._settle(min(readings, key=lambda one: one.ways), rules, slips):
            changed = {name for name in wider if wider[name] != rules[name]}
            left, spare = [], slips
            for one in readings:
                if changed.intersection(one.unsettled):
                    one = self._read(one.record, one.here, one.shown, wider)
                if one.unsettled:
                    left.append(one)
                elif (spare := spare - self._slips(one)) < 0:
                    break
            else:
                yield from self._descend(left, wider, spare)

    def _settle(self, reading: _Reading, rules: Rules, slips: int) -> Iterator[Rules]:
        if not reading.unsettled:
            if self._slips(reading) <= slips:
                yield rules
            return
        name, here = reading.unsettled[0], reading.here
        scopes, known = rules[name]
        choices = [known] if known else self._practice.conventions[name]
        ways = [(scopes & ~here, known), *((scopes & here, option) for option in choices)]
        for way in ways:
            if way[0]:
                wider = {**rules, name: way}
                again = self._read(reading.record, here, reading.shown, wider)
                yield from self._settle(again, wider, slips)

    def _read(self, record: Record, here: int, shown: int | str, rules: Rules) -> _Reading:
        self._tries += 1
        if self._tries > _MAX_TRIES:
            raise TooOpenError
        asked: list[str] = []
        worked = self._practice.rounded(self._practice.unrounded(record, rules, asked, here))
        unsettled, ways = [], 1
        for name in dict.fromkeys(asked):
            scopes, option = rules[name]
            if scopes & here and (scopes & ~here or not option):
                unsettled.append(name)
                ways *= 2 if option else len(self._practice.conventions[name]) + 1
        return _Reading(record, here, shown, worked, unsettled, ways)

    def _slips(self, reading: _Reading) -> int:
        """The slips that it takes to explain a record: 0, 1, or more than there ever are."""
        if reading.worked == reading.shown:
            return 0
        return 1 if reading.shown in self._practice.miskeyings(reading.worked) else 99
