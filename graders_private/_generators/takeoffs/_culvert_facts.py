"""The facts of the culvert contract, as its documents state them."""

import random
from dataclasses import dataclass
from datetime import date, timedelta

from .._common import draw_date

YEAR = 2031
SITE_COUNT = 10
SHARED_STREAMS = 3
HOLIDAYS = (date(YEAR, 5, 26), date(YEAR, 7, 4), date(YEAR, 9, 1), date(YEAR, 11, 11))
SHUTDOWN = date(YEAR, 11, 25)
ROADS = (
    "Anvil", "Bobbin", "Cooper", "Dovecote", "Ferry", "Granary",
    "Hasp", "Kiln", "Lantern", "Mallet", "Nail", "Oxbow",
)  # fmt: skip
STREAMS = ("Alum", "Bittern", "Cress", "Dace", "Ember", "Flint", "Gannet", "Heron")

Period = tuple[date, date]


@dataclass(frozen=True)
class Culvert:
    number: int
    road: str
    stream: str
    river_mile: float
    milepost: int
    excavation_cy: int
    rock_cy: int
    span_ft: int
    length_ft: int
    backfill_days: int
    weekday_charge: int
    weekend_charge: int
    rapid_premium: int


@dataclass(frozen=True)
class Rates:
    soil_cy_per_day: int
    rock_cy_per_day: int
    small_box_ft_per_day: int
    large_box_ft_per_day: int
    standard_cure_days: int
    rapid_cure_days: int
    overhead_per_day: int
    move_per_mile: int
    damages_per_day: int


@dataclass(frozen=True)
class Contract:
    culverts: list[Culvert]
    rates: Rates
    notice: date
    completion: date
    lost_wednesdays: dict[int, int]
    saturdays: Period
    # `lower` and `upper` share a warmwater stream.
    lower: Culvert
    upper: Culvert
    warmwater_ban: Period
    coldwater: Culvert
    reclassified: Culvert
    coldwater_season: Period
    bus: Culvert
    dropped_bus: Culvert
    school_ends: date
    snow_days: int
    school_resumes: date
    fair: Culvert
    fair_days: Period
    utility: Culvert
    utility_clear: date
    utility_slip_days: int
    drawings_approved: date
    large_box_lead_days: int
    detour: Culvert
    detoured: Culvert
    more_rock: Culvert
    more_rock_cy: int


def draw_contract(rng: random.Random) -> Contract:
    def day(month: int, first: int, last: int) -> date:
        return draw_date(rng, date(YEAR, month, first), date(YEAR, month, last))

    culverts = _draw_culverts(rng)
    streams = [culvert.stream for culvert in culverts]
    alone = [culvert for culvert in culverts if streams.count(culvert.stream) == 1]
    warm = rng.choice([culvert.stream for culvert in culverts if culvert not in alone])
    lower, upper = sorted((c for c in culverts if c.stream == warm), key=lambda c: c.river_mile)
    coldwater, reclassified, utility, bus = rng.sample(alone, 4)
    dropped_bus = rng.choice([culvert for culvert in culverts if culvert is not bus])
    detour, detoured = rng.sample(culverts, 2)
    fair_opens = day(rng.choice((7, 8)), 8, 22)
    return Contract(
        culverts,
        _draw_rates(rng),
        notice=date(YEAR, 4, 7) + timedelta(days=rng.choice((0, 1, 3, 7, 8, 10, 14))),
        completion=day(10, 10, 31),
        lost_wednesdays={
            m: rng.randint(2, 3) if m < 6 else rng.randint(0, 2) for m in range(4, 12)
        },
        saturdays=(day(6, 9, 27), day(9, 8, 26)),
        lower=lower,
        upper=upper,
        warmwater_ban=(day(5, 1, 15), day(6, 1, 15)),
        coldwater=coldwater,
        reclassified=reclassified,
        coldwater_season=(day(6, 1, 20), day(9, 15, 30)),
        bus=bus,
        dropped_bus=dropped_bus,
        school_ends=day(6, 4, 6),
        snow_days=rng.randint(3, 6),
        school_resumes=day(9, 2, 4),
        fair=rng.choice((coldwater, reclassified, upper)),
        fair_days=(fair_opens, fair_opens + timedelta(days=rng.randint(4, 8))),
        utility=utility,
        utility_clear=day(4, 18, 30),
        utility_slip_days=rng.choice((14, 21, 28)),
        drawings_approved=day(3, 10, 28),
        large_box_lead_days=rng.choice((56, 63, 70)),
        detour=detour,
        detoured=detoured,
        more_rock=rng.choice(culverts),
        more_rock_cy=rng.randrange(90, 180, 10),
    )


def _draw_culverts(rng: random.Random) -> list[Culvert]:
    streams = rng.sample(STREAMS, SITE_COUNT - SHARED_STREAMS)
    places = zip(
        rng.sample(ROADS, SITE_COUNT),
        rng.sample(streams + streams[:SHARED_STREAMS], SITE_COUNT),
        rng.sample(range(6, 140), SITE_COUNT),
        sorted(rng.sample(range(2, 42), SITE_COUNT)),
        strict=True,
    )
    return [
        Culvert(
            number,
            f"{road} Road",
            f"{stream} Creek",
            tenths / 10,
            milepost,
            excavation_cy=rng.randrange(480, 1000, 10),
            rock_cy=rng.choice((0, 0, rng.randrange(40, 160, 10))),
            span_ft=rng.choice((8, 10, 10, 12, 14)),
            length_ft=rng.randrange(44, 84, 4),
            backfill_days=rng.randint(2, 3),
            weekday_charge=rng.randrange(500, 1900, 25),
            weekend_charge=rng.randrange(300, 2900, 25),
            rapid_premium=rng.randrange(6000, 17000, 10),
        )
        for number, (road, stream, tenths, milepost) in enumerate(places, 1)
    ]


def _draw_rates(rng: random.Random) -> Rates:
    return Rates(
        soil_cy_per_day=rng.randrange(260, 340, 10),
        rock_cy_per_day=rng.randrange(70, 100, 5),
        small_box_ft_per_day=rng.choice((32, 36, 40)),
        large_box_ft_per_day=rng.choice((20, 24)),
        standard_cure_days=rng.randint(6, 7),
        rapid_cure_days=rng.randint(1, 2),
        overhead_per_day=rng.randrange(900, 1500, 10),
        move_per_mile=rng.randint(140, 260),
        damages_per_day=rng.randrange(1200, 2200, 100),
    )
