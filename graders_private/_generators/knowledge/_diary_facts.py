"""The days, delays and rulings of the contract-time case, drawn at random."""

import random
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum, auto

WEEK_COUNT = 18
SHIFT = range(7 * 60, 17 * 60, 30)
OPERATIONS = ("grading", "girder erection", "grading", "paving", "girder erection", "striping")


class Cause(StrEnum):
    RAIN = auto()
    COLD = auto()
    WIND = auto()
    DEPARTMENT = auto()
    UTILITY = auto()
    NO_LOCATES = auto()
    CONTRACTOR = auto()
    FORECAST = auto()


@dataclass(frozen=True)
class Spell:
    """Minutes after midnight. `first_recorded_end` is set if a later entry corrects the end."""

    cause: Cause
    start: int
    end: int
    first_recorded_end: int | None = None


@dataclass(frozen=True)
class Day:
    date: date
    operation: str
    spells: list[Spell]
    gauge_hundredths: int
    # Recorded only for Saturdays, Sundays and holidays.
    controlling_hours: int = 0
    other_hours: int = 0


@dataclass(frozen=True)
class Suspension:
    first: date
    last: date
    contractor_fault: bool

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
    holidays: list[date]
    suspensions: list[Suspension]
    protests: list[Protest]
    amended_from: date
    allowed_days: int
    extension_days: int
    daily_rate: int


def draw(rng: random.Random) -> Facts:
    start = date(rng.randint(2031, 2034), 3, rng.randint(1, 14))
    start -= timedelta(start.weekday())
    dates = [start + timedelta(offset) for offset in range(WEEK_COUNT * 7 - 2)]
    weekdays = [day for day in dates if day.weekday() < 5]
    holidays = sorted(rng.sample([day for day in weekdays[3:-1] if day.weekday() in (0, 4)], 3))
    suspensions = [
        Suspension(weekdays[index], weekdays[index + rng.randint(2, 4)], fault)
        for index, fault in zip(
            (rng.randint(15, 35), rng.randint(50, 75)), rng.sample((True, False), 2), strict=True
        )
    ]
    ordinary = [
        d for d in weekdays if d not in holidays and not any(s.covers(d) for s in suspensions)
    ]
    changes = [ordinary[14 * step + rng.randint(-3, 3)] for step in range(1, len(OPERATIONS))]
    days = [
        _day(rng, day, OPERATIONS[sum(day >= change for change in changes)], late=day > dates[-14])
        for day in dates
    ]
    worked = [
        _with_hours(rng, day)
        if (day.date not in weekdays or day.date in holidays)
        and not any(suspension.covers(day.date) for suspension in suspensions)
        else day
        for day in days
    ]
    rulings = zip(rng.sample(ordinary[:-12], 6), (4, 10, 11, 13, 7, 9), strict=True)
    return Facts(
        days=worked,
        holidays=holidays,
        suspensions=suspensions,
        protests=[Protest(day, day + timedelta(lag), upheld=lag != 7) for day, lag in rulings],
        amended_from=ordinary[rng.randint(36, 48)],
        allowed_days=rng.randint(48, 56),
        extension_days=rng.randint(3, 7),
        daily_rate=rng.randint(18, 49) * 100,
    )


def _day(rng: random.Random, day: date, operation: str, *, late: bool) -> Day:
    if day.weekday() > 4:
        return Day(day, operation, [], rng.choice((0, 0, rng.randint(20, 110))))
    count = rng.choices((0, 1, 2, 3), (1, 3, 5, 2))[0]
    causes = dict.fromkeys(rng.choices(list(Cause), (6, 3, 3, 3, 2, 1, 2, 1), k=count))
    spells = [_spell(rng, cause, may_be_corrected=not late) for cause in causes]
    return Day(day, operation, spells, rng.randint(15, 120) if Cause.RAIN in causes else 0)


def _spell(rng: random.Random, cause: Cause, *, may_be_corrected: bool) -> Spell:
    weather = cause in (Cause.RAIN, Cause.COLD, Cause.WIND)
    start = rng.randrange(300 if weather else SHIFT.start, 600 if cause is Cause.COLD else 870, 30)
    end = min(start + rng.randint(3, 12) * 30, 19 * 60 if weather else SHIFT.stop)
    if may_be_corrected and cause in (Cause.RAIN, Cause.WIND) and rng.random() < 0.2:
        recorded = end - 150 if end - start > 180 else end + 150
        return Spell(cause, start, end, recorded)
    return Spell(cause, start, end)


def _with_hours(rng: random.Random, day: Day) -> Day:
    if rng.random() < (0.8 if day.date.weekday() == 6 else 0.25):
        return day
    hours = rng.choice((0, 3, 4, 5, 6, 8))
    return replace(day, controlling_hours=hours, other_hours=rng.randint(2, 5))
