"""The mixes, indexes and lots of the binder-adjustment case, drawn at random."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from .._common import draw_decimal

GRADES = ("PG 58-28", "PG 70-22")
ESTIMATE_MONTHS = range(5, 12)
LOT_COUNT = 64


@dataclass(frozen=True)
class Mix:
    name: str
    grade: str
    binder_percent: Decimal
    rap_percent: Decimal
    plan_tons: int


@dataclass(frozen=True)
class Lot:
    number: int
    placed: date
    mix: Mix
    logged_tons: Decimal
    temporary: bool


@dataclass(frozen=True)
class Correction:
    month: int
    grade: str
    index: int
    days_after_posting: int


@dataclass(frozen=True)
class Facts:
    opened: date
    completion: date
    extension_days: int
    minimum_payment: int
    mixes: list[Mix]
    indexes: dict[tuple[int, str], int]
    corrections: list[Correction]
    lots: list[Lot]
    removed: Lot
    replacement: Lot
    reprieved: Lot
    discounted: Lot
    overstated: Lot
    overstated_tons: Decimal
    # The surface mix's new design, which has a new grade too.
    redesigned_from: date
    redesigned_rap_percent: Decimal
    amended_from: date
    added_plan_tons: int


def draw(rng: random.Random) -> Facts:
    year = rng.randint(2031, 2034)
    mixes = [
        Mix(
            name,
            grade,
            draw_decimal(rng, "4.6", "6.2", "0.1"),
            draw_decimal(rng, "0.6", "1.4", "0.1"),
            rng.randint(low, low + 25) * 100,
        )
        for name, grade, low in (
            ("base", GRADES[0], 115),
            ("intermediate", GRADES[1], 95),
            ("surface", GRADES[0], 170),
        )
    ]
    season = [date(year, 4, 22) + timedelta(offset) for offset in range(208)]
    dates = sorted(rng.sample([day for day in season if day.weekday() < 6], LOT_COUNT))
    lots = [
        Lot(number, day, rng.choice(mixes), draw_decimal(rng, 350, 1100, "0.1"), number % 13 == 4)
        for number, day in enumerate(dates, 1)
    ]
    permanent = [lot for lot in lots if not lot.temporary]
    removed, reprieved, discounted, overstated = rng.sample(permanent[4:28], 4)
    later = [lot for lot in permanent[34:] if lot.mix is removed.mix] or permanent[34:]
    indexes = _indexes(rng)
    corrected = zip((2, *rng.sample(range(5, 11), 3)), rng.sample((9, 20, 21, 26), 4), strict=True)
    return Facts(
        opened=date(year, 3, rng.randint(3, 25)),
        completion=date(year, 8, rng.randint(18, 28)),
        extension_days=rng.randint(16, 28),
        minimum_payment=rng.randint(6, 12) * 1000,
        mixes=mixes,
        indexes=indexes,
        corrections=[
            Correction(month, grade, indexes[month, grade] + rng.choice((-17, -12, 11, 18)), lag)
            for (month, lag), grade in zip(corrected, rng.sample(GRADES * 2, 4), strict=True)
        ],
        lots=lots,
        removed=removed,
        replacement=later[0],
        reprieved=reprieved,
        discounted=discounted,
        overstated=overstated,
        overstated_tons=draw_decimal(rng, 40, 95, "0.1"),
        redesigned_from=dates[rng.randint(20, 30)],
        redesigned_rap_percent=draw_decimal(rng, "0.2", "0.5", "0.1"),
        amended_from=dates[rng.randint(32, 40)],
        added_plan_tons=rng.randint(4, 9) * 100,
    )


def _indexes(rng: random.Random) -> dict[tuple[int, str], int]:
    spring = rng.sample((-7, -11, -16, -20), 2)
    swings = [1, 0, 2, *spring, *rng.sample((-9, -3, 4, 9, 12, 14, 16), 4), 17, rng.choice((7, 19))]
    bases = (rng.randint(540, 610), rng.randint(690, 760))
    return {
        (month, grade): base * (100 + swing) // 100 + rng.randint(-6, 6)
        for month, swing in enumerate(swings, 1)
        for grade, base in zip(GRADES, bases, strict=True)
    }
