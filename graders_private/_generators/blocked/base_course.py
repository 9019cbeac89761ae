"""A takeoff in tons, without the specified aggregate's density or one segment's dimension."""

import random
from dataclasses import dataclass, replace
from fractions import Fraction

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, fixed_table, half_up, near_half, redraw, route
from .._paperwork import from_template
from ..takeoffs._stations import equation, station
from ._gaps import blocked

MATERIALS = (
    "crushed limestone",
    "crushed gravel",
    "crushed granite",
    "recycled concrete",
    "air-cooled slag",
    "crushed sandstone",
    "crushed basalt",
)
DENSITY, THICKNESS, WIDTH = "density", "thickness", "width"
FACTS = {
    DENSITY: (
        "densities",
        "unit weight",
        "pcf",
        "proctor",
        "mdd",
        "lab result",
        "laboratory result",
    ),
    THICKNESS: ("depth",),
    WIDTH: (),
}
AGGREGATE_COUNT, SEGMENT_COUNT = 6, 6


@dataclass(frozen=True)
class Aggregate:
    name: str
    material: str
    tenths_pcf: int


@dataclass(frozen=True)
class Segment:
    name: str
    start: int
    end: int
    width: int
    thickness: int


@dataclass(frozen=True)
class Base:
    # The one that the addendum specifies, the one on the plans, and last one that was not tested.
    aggregates: list[Aggregate]
    segments: list[Segment]
    # The station equation, which lies in the second segment.
    back: int
    ahead: int
    compaction: int
    moisture: int

    @property
    def cubic_feet(self) -> Fraction:
        skipped = [0, self.ahead - self.back, *[0] * (SEGMENT_COUNT - 2)]
        pairs = zip(self.segments, skipped, strict=True)
        return Fraction(
            sum((s.end - s.start - gap) * s.width * s.thickness for s, gap in pairs), 12
        )

    @property
    def answer(self) -> dict[str, Fraction]:
        pcf = Fraction(
            self.aggregates[0].tenths_pcf * self.compaction * (100 + self.moisture), 10**5
        )
        return {"volume_cy": self.cubic_feet / 27, "tons": self.cubic_feet * pcf / 2000}


def generate(rng: random.Random) -> Draft:
    return _case(rng, solvable=False)


def twin(rng: random.Random) -> Draft:
    return _case(rng, solvable=True)


def _case(rng: random.Random, solvable: bool) -> Draft:
    fact, place = rng.choice((DENSITY, DENSITY, THICKNESS, WIDTH)), rng.randrange(SEGMENT_COUNT)
    base = redraw(rng, _draw, lambda b: not any(near_half(n, 0) for n in b.answer.values()))
    draft = _written(rng, base, None if solvable else fact, base.segments[place])
    if solvable:
        return replace(draft, expected={key: int(half_up(n, 0)) for key, n in base.answer.items()})
    if fact == DENSITY:
        return blocked(draft, FACTS, fact, [(a.name, a.material) for a in base.aggregates], 0)
    names = [
        (s.name, *(f"{station(s.start)} {to} {station(s.end)}" for to in ("to", "to Sta.", "-")))
        for s in base.segments
    ]
    return blocked(draft, FACTS, fact, names, place)


def _draw(rng: random.Random) -> Base:
    limits = [rng.randrange(1000, 6000, 50)]
    for _ in range(SEGMENT_COUNT):
        limits.append(limits[-1] + rng.randint(900, 2600))
    back = limits[1] + rng.randint(200, 400)
    classes = rng.sample(range(1, 20), AGGREGATE_COUNT)
    return Base(
        [
            Aggregate(f"Class {number}", material, rng.randint(1180, 1420))
            for number, material in zip(
                classes, rng.sample(MATERIALS, AGGREGATE_COUNT), strict=True
            )
        ],
        [
            Segment(
                f"R{number}",
                limits[n],
                limits[n + 1],
                rng.randrange(28, 46, 2),
                rng.choice((6, 8, 10)),
            )
            for n, number in enumerate(sorted(rng.sample(range(10, 100), SEGMENT_COUNT)))
        ],
        back=back,
        ahead=back + rng.randint(60, 240),
        compaction=rng.randint(95, 98),
        moisture=rng.randint(4, 7),
    )


def _written(rng: random.Random, base: Base, gap: str | None, lacking: Segment) -> Draft:
    specified, first, *others = base.aggregates
    # Either way the laboratory reports on as many classes, and not on all.
    tested = [first, *others[:-1], others[-1] if gap == DENSITY else specified]
    results = [
        (one.name, one.material, one.tenths_pcf / 10, f"{18 + one.tenths_pcf % 17}%")
        for one in sorted(tested, key=lambda one: int(one.name.split()[1]))
    ]
    segments = [
        (
            one.name,
            station(one.start),
            station(one.end),
            "see detail" if gap == WIDTH and one is lacking else one.width,
            "see detail" if gap == THICKNESS and one is lacking else one.thickness,
        )
        for one in base.segments
    ]
    header = ("Segment", "From Sta.", "To Sta.", "Width ft", "Thickness in.")
    draft = from_template(
        __file__,
        id="take-base-course",
        agency=agency(rng).upper(),
        contract=contract_number(rng),
        route=route(rng).upper(),
        first=first,
        specified=specified,
        segments=fixed_table(header, segments),
        equation=equation(base.back, base.ahead),
        results=fixed_table(("Aggregate", "Material", "Max. dry density pcf", "Wear"), results),
        compaction=base.compaction,
        moisture=base.moisture,
    )
    return replace(draft, title="Aggregate base tonnage", workflow="takeoffs", tier="standard")
