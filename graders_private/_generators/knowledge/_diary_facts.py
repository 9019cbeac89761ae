"""The days, delays, corrections and rulings of the contract-time case, drawn at random."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum, auto
from itertools import pairwise

WEEK_COUNT = 34
STEP_MINUTES = 30
SHIFT_MINUTES = 10 * 60
DAY = timedelta(1)
OPERATIONS = ("grading", "girder erection", "grading", "paving") * 2 + ("striping",)


class Cause(StrEnum):
    RAIN = auto()
    COLD = auto()
    WIND = auto()
    DEPARTMENT = auto()
    UTILITY = auto()
    NO_LOCATES = auto()
    CONTRACTOR = auto()
    FORECAST = auto()


WEATHER = (Cause.RAIN, Cause.COLD, Cause.WIND)
UTILITIES = (Cause.UTILITY, Cause.NO_LOCATES)


class Fix(StrEnum):
    END = auto()
    GAUGE = auto()
    LOCATES = auto()
    NEXT_DAY = auto()
    HOURS = auto()


@dataclass(frozen=True)
class Spell:
    """Minutes after midnight, as first recorded.

    With `after`, they count instead from the end of that day's spell of that cause. With `like`,
    the hours are those of the previous day's spell of that cause.
    """

    cause: Cause
    start: int = 0
    end: int = 0
    after: Cause | None = None
    like: Cause | None = None

    @property
    def timed(self) -> bool:
        return self.after is None and self.like is None


@dataclass(frozen=True)
class Day:
    date: date
    operation: str
    shift_start: int
    # A weekday that is neither a holiday nor suspended.
    ordinary: bool
    spells: tuple[Spell, ...] = ()
    gauge_hundredths: int = 0
    # Recorded only for Saturdays, Sundays and holidays.
    controlling_hours: int = 0
    other_hours: int = 0


@dataclass(frozen=True)
class Correction:
    """`value` is the minutes by which the end moves, the gauge reading, or the hours worked."""

    day: date
    fix: Fix
    spell: Spell | None = None
    value: int = 0
    written: date = date.max
    retracted: date | None = None


@dataclass(frozen=True)
class Suspension:
    first: date
    last: date
    contractor_fault: bool
    # The first letter gave the other reason.
    reversed_later: bool

    def covers(self, day: date) -> bool:
        return self.first <= day <= self.last


@dataclass(frozen=True)
class Protest:
    day: date
    received: date
    upheld: bool


@dataclass(frozen=True)
class Facts:
    days: list[Day]
    corrections: list[Correction]
    holidays: list[date]
    suspensions: list[Suspension]
    protests: list[Protest]
    amended_from: date
    early_shift: tuple[date, date]
    allowed_days: int
    extension_days: int
    daily_rate: int


def draw(rng: random.Random) -> Facts:
    start = date(rng.randint(2031, 2034), 3, rng.randint(8, 21))
    start -= timedelta(start.weekday())
    dates = [start + timedelta(offset) for offset in range(WEEK_COUNT * 7 - 2)]
    holidays = _holidays(start.year)
    weekdays = [day for day in dates if day.weekday() < 5 and day not in holidays]
    faults = rng.sample((True, True, False, False), 4)
    suspensions = [
        Suspension(weekdays[index], weekdays[index + rng.randint(1, 3)], fault, step % 2 == 0)
        for step, fault in enumerate(faults)
        for index in [15 + 35 * step + rng.randint(0, 20)]
    ]
    suspended = {day for day in dates if any(each.covers(day) for each in suspensions)}
    ordinary = [day for day in weekdays if day not in suspended]
    changes = [ordinary[17 * step + rng.randint(-3, 3)] for step in range(1, len(OPERATIONS))]
    early_shift = (ordinary[rng.randint(55, 70)], ordinary[rng.randint(110, 125)])
    days: list[Day] = []
    for today in dates:
        operation = OPERATIONS[sum(today >= change for change in changes)]
        shift_start = 330 if early_shift[0] <= today <= early_shift[1] else 420
        day = Day(today, operation, shift_start, today in ordinary)
        if day.ordinary:
            day = _with_spells(rng, day, days[-1].spells if days else ())
        elif today not in suspended:
            day = _with_hours(rng, day)
        rained = any(spell.cause is Cause.RAIN for spell in day.spells) or rng.random() < 0.15
        days.append(replace(day, gauge_hundredths=rng.randint(15, 120) * rained))
    lags = (10, 11, *(rng.randint(4, 14) for _ in range(12)))
    protested = rng.sample(ordinary[8:-14], len(lags))
    return Facts(
        days=days,
        corrections=_corrections(rng, days),
        holidays=holidays,
        suspensions=suspensions,
        protests=[
            Protest(day, day + timedelta(lag), upheld=rng.random() < 0.8)
            for day, lag in zip(protested, lags, strict=True)
        ],
        amended_from=ordinary[rng.randint(70, 90)],
        early_shift=early_shift,
        allowed_days=rng.randint(85, 98),
        extension_days=rng.randint(3, 7),
        daily_rate=rng.randint(18, 49) * 100,
    )


def _holidays(year: int) -> list[date]:
    """Memorial Day, Juneteenth, Independence Day and Labor Day, as observed."""
    may, september = date(year, 5, 31), date(year, 9, 7)
    fixed = [date(year, 6, 19), date(year, 7, 4)]
    observed = [day + {5: -1, 6: 1}.get(day.weekday(), 0) * DAY for day in fixed]
    return [may - may.weekday() * DAY, *observed, september - september.weekday() * DAY]


def _with_spells(rng: random.Random, day: Day, yesterday: tuple[Spell, ...]) -> Day:
    cold = 0 if 5 <= day.date.month <= 9 else 4
    count = rng.choices((0, 1, 2, 3, 4), (1, 2, 5, 5, 2))[0]
    drawn = set(rng.choices(list(Cause), (6, cold, 4, 4, 2, 1, 2, 1), k=count))
    if drawn >= set(UTILITIES):
        drawn.remove(Cause.UTILITY)
    spells: list[Spell] = []
    for cause in (each for each in Cause if each in drawn):
        spells.append(_spell(rng, day, cause, _anchors(spells), _anchors(list(yesterday))))
    return replace(day, spells=tuple(rng.sample(spells, len(spells))))


def _anchors(spells: list[Spell]) -> list[Spell]:
    return [each for each in spells if each.timed and each.cause in (Cause.RAIN, Cause.WIND)]


def _spell(
    rng: random.Random, day: Day, cause: Cause, today: list[Spell], yesterday: list[Spell]
) -> Spell:
    length = rng.randint(3, 9) * STEP_MINUTES
    by_noon = [each for each in today if each.end <= day.shift_start + 420]
    if cause not in (Cause.COLD, Cause.FORECAST):
        if by_noon and rng.random() < 0.6:
            gap = rng.choice((-60, 0, 0, 60, 90))
            return Spell(cause, gap, gap + min(length, 210), after=rng.choice(by_noon).cause)
        if yesterday and rng.random() < 0.2:
            return Spell(cause, like=rng.choice(yesterday).cause)
    spill = 90 if cause in WEATHER else 0
    latest = 120 if cause is Cause.COLD else SHIFT_MINUTES - 120
    start = day.shift_start + rng.randrange(-spill, latest, STEP_MINUTES)
    return Spell(cause, start, min(start + length, day.shift_start + SHIFT_MINUTES + spill))


def _with_hours(rng: random.Random, day: Day) -> Day:
    if rng.random() < (0.8 if day.date.weekday() == 6 else 0.25):
        return day
    hours = rng.choice((0, 3, 4, 5, 6, 8))
    return replace(day, controlling_hours=hours, other_hours=rng.randint(2, 5))


def _corrections(rng: random.Random, days: list[Day]) -> list[Correction]:
    """At most one for any day, and one written on any day, so that a date names each."""
    free = [day.date for day in days if day.ordinary]
    corrections = []
    for day, tomorrow in pairwise(days[7:-20]):
        options = list(_possible_fixes(rng, day, tomorrow))
        later = [each for each in free if 7 <= (each - day.date).days <= 70]
        if options and len(later) > 1 and rng.random() < 0.4:
            written, retracted = sorted(rng.sample(later, 2))
            free.remove(written)
            correction = replace(rng.choice(options), written=written)
            corrections.append(
                replace(correction, retracted=retracted) if rng.random() < 0.2 else correction
            )
    return corrections


def _possible_fixes(rng: random.Random, day: Day, tomorrow: Day) -> Iterator[Correction]:
    if day.other_hours:
        hours = rng.choice((2, 3) if day.controlling_hours >= 4 else (4, 5))
        yield Correction(day.date, Fix.HOURS, value=hours)
    if day.gauge_hundredths and tomorrow.operation == "grading":
        yield Correction(day.date, Fix.GAUGE, value=(day.gauge_hundredths + 55) % 120 + 5)
    for spell in _anchors(list(day.spells)):
        minutes = rng.choice((60, 90, 120)) * (-1 if spell.end - spell.start > 180 else 1)
        yield Correction(day.date, Fix.END, spell, minutes)
    clear = tomorrow.ordinary and all(s.cause is not Cause.DEPARTMENT for s in tomorrow.spells)
    for spell in day.spells:
        if spell.cause in UTILITIES:
            yield Correction(day.date, Fix.LOCATES, spell)
        movable = spell.timed and clear and tomorrow.shift_start == day.shift_start
        if spell.cause is Cause.DEPARTMENT and movable:
            yield Correction(day.date, Fix.NEXT_DAY, spell)
