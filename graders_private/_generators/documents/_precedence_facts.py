"""The clauses, crossings and amendments of the order-of-precedence case, drawn at random."""

import random
from dataclasses import astuple, dataclass, replace
from datetime import date, timedelta
from enum import StrEnum
from typing import Literal

ROADS = ("mainline", "ramp", "frontage road")
MATERIALS = ("concrete", "steel", "plastic")
DIAMETERS_IN = (18, 24, 30, 36, 42, 48, 60)
VALUES = {
    "cover_in": range(12, 40, 2),
    "bedding_in": range(3, 13),
    "patch_in": range(6, 16),
    "wait_days": range(3, 22),
}


class Book(StrEnum):
    """Each value is the prefix of that document's clause numbers."""

    STANDARD = "603."
    SUPPLEMENTAL = "SS-"
    NOTES = "PN-"
    SPECIAL = "SP-"
    ANSWERS = "Q-"
    PERMIT = "C-"


CLAUSES_PER_SUBJECT = {
    Book.STANDARD: 2,
    Book.SUPPLEMENTAL: 3,
    Book.NOTES: 3,
    Book.SPECIAL: 2,
    Book.ANSWERS: 1,
    Book.PERMIT: 1,
}


@dataclass(frozen=True)
class Crossing:
    name: str
    station_ft: int
    road: str
    material: str
    diameter_in: int


@dataclass(frozen=True)
class Scope:
    """Where a clause applies. A field that is None sets no limit."""

    road: str | None = None
    material: str | None = None
    least_diameter_in: int | None = None
    stations_ft: tuple[int, int] | None = None

    def covers(self, crossing: Crossing) -> bool:
        start, end = self.stations_ft or (crossing.station_ft, crossing.station_ft)
        return (
            self.road in (None, crossing.road)
            and self.material in (None, crossing.material)
            and crossing.diameter_in >= (self.least_diameter_in or 0)
            and start <= crossing.station_ft <= end
        )


@dataclass(frozen=True)
class Clause:
    book: Book
    subject: str
    value: int
    scope: Scope
    exception: Scope | None = None
    number: int = 0
    relative: bool = False
    protected: bool = False
    despite_permit: bool = False
    effective: date = date.min

    @property
    def name(self) -> str:
        return f"{self.book}{self.number}"

    def applies(self, crossing: Crossing) -> bool:
        excepted = self.exception is not None and self.exception.covers(crossing)
        return self.scope.covers(crossing) and not excepted


@dataclass(frozen=True)
class Amendment:
    """`target` names a clause, a crossing or, for a rescission, another amendment."""

    name: str
    action: Literal["delete", "revalue", "incorporate", "resize", "move", "rescind"]
    target: str
    value: int = 0


@dataclass(frozen=True)
class Facts:
    advertised: date
    crossings: list[Crossing]
    clauses: list[Clause]
    amendments: list[Amendment]
    city_start_ft: int
    annexed_start_ft: int


def draw(rng: random.Random) -> Facts:
    advertised = date(2031, 1, 8) + timedelta(weeks=rng.randint(0, 140))
    roads = rng.sample(ROADS * 4, 10)
    crossings = [
        Crossing(
            f"X{n}",
            n * 2000 + rng.randint(1, 19) * 100 + rng.randint(5, 95),
            road,
            rng.choice(MATERIALS),
            rng.choice(DIAMETERS_IN),
        )
        for n, road in enumerate(roads, 1)
    ]
    clauses = [clause for book in Book for clause in _book(rng, book, advertised)]
    return Facts(
        advertised=advertised,
        crossings=crossings,
        clauses=clauses,
        amendments=_amendments(rng, crossings, clauses),
        city_start_ft=rng.randint(160, 190) * 100,
        annexed_start_ft=rng.randint(100, 135) * 100,
    )


def _book(rng: random.Random, book: Book, advertised: date) -> list[Clause]:
    clauses = [
        _clause(rng, book, subject, first=index == 0)
        for subject in VALUES
        for index in range(CLAUSES_PER_SUBJECT[book])
    ]
    if book is Book.SUPPLEMENTAL:
        offsets = [0, *rng.sample(range(1, 28), 3), *rng.sample(range(-700, 0), len(clauses) - 4)]
        rng.shuffle(offsets)
        clauses = [
            replace(clause, effective=advertised + timedelta(days))
            for clause, days in zip(clauses, offsets, strict=True)
        ]
    if book is not Book.STANDARD:
        rng.shuffle(clauses)
    return [replace(clause, number=number) for number, clause in enumerate(clauses, 1)]


def _clause(rng: random.Random, book: Book, subject: str, *, first: bool) -> Clause:
    values = VALUES[subject]
    if first and book in (Book.STANDARD, Book.PERMIT):
        return Clause(book, subject, rng.choice(values[1:6]), Scope())
    if book is Book.STANDARD:
        return Clause(book, subject, rng.choice(values[6:]), _scope(rng, 3), protected=True)
    kinds = 3 if book is Book.SUPPLEMENTAL else 4
    scope, exception = _scope(rng, kinds), _scope(rng, kinds)
    # An exception by the same attribute as the scope would be pointless or swallow the clause.
    independent = not any(a and b for a, b in zip(astuple(scope), astuple(exception), strict=True))
    relative = rng.random() < 0.35
    return Clause(
        book,
        subject,
        rng.randint(2, 5) if relative else rng.choice(values),
        scope,
        exception if independent and rng.random() < 0.6 else None,
        relative=relative,
        despite_permit=book is Book.SPECIAL and rng.random() < 0.35,
    )


def _scope(rng: random.Random, kinds: int) -> Scope:
    start = rng.randint(20, 150) * 100
    scopes = (
        Scope(road=rng.choice(ROADS)),
        Scope(material=rng.choice(MATERIALS)),
        Scope(least_diameter_in=rng.choice(DIAMETERS_IN[2:6])),
        Scope(stations_ft=(start, start + rng.randint(45, 80) * 100)),
    )
    return rng.choice(scopes[:kinds])


def _amendments(
    rng: random.Random, crossings: list[Crossing], clauses: list[Clause]
) -> list[Amendment]:
    def pick(book: Book) -> list[Clause]:
        return rng.sample([clause for clause in clauses if clause.book is book], 3)

    def revalue(name: str, clause: Clause) -> Amendment:
        values = range(2, 8) if clause.relative else VALUES[clause.subject]
        value = rng.choice([value for value in values if value != clause.value])
        return Amendment(name, "revalue", clause.name, value)

    special, notes, answers = pick(Book.SPECIAL), pick(Book.NOTES), pick(Book.ANSWERS)
    resized, moved = rng.sample(crossings, 2)
    diameter = rng.choice([size for size in DIAMETERS_IN if abs(size - resized.diameter_in) > 10])
    return [
        Amendment("1.1", "delete", special[0].name),
        revalue("1.2", notes[0]),
        Amendment("1.3", "incorporate", answers[0].name),
        Amendment("1.4", "resize", resized.name, diameter),
        Amendment("1.5", "delete", notes[1].name),
        revalue("2.1", special[1]),
        Amendment("2.2", "incorporate", answers[1].name),
        Amendment("2.3", "move", moved.name, (moved.station_ft + 8000) % 20_000 + 2000),
        revalue("2.4", notes[2]),
        Amendment("2.5", "rescind", rng.choice(("1.1", "1.5"))),
        Amendment("3.1", "rescind", rng.choice(("1.2", "2.1", "2.4"))),
        revalue("3.2", answers[0]),
        Amendment("3.3", "delete", special[2].name),
    ]
