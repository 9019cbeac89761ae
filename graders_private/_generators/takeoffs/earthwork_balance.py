"""Advanced: average end areas carried through soil factors to borrow and truck loads."""

import math
import random
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from itertools import pairwise

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, csv_text, route
from .._paperwork import Answer, draw_solved, from_template, json_number
from ._stations import equation, station

SECTION_COUNT = 30


class Mistake(StrEnum):
    SHRINK = "multiplies by one plus shrink"
    BRIDGE = "carries the fill across the bridge"
    ADDENDUM = "ignores the addendum"
    CLAY = "builds embankment from the unsuitable clay"


@dataclass(frozen=True)
class Section:
    distance_ft: int
    cut_sf: int
    rock_sf: int
    fill_sf: int


@dataclass(frozen=True)
class Pit:
    shrink_percent: int
    swell_percent: int


@dataclass(frozen=True)
class Job:
    sections: list[Section]
    # Indexes of sections: the one before the equation, the first abutment, the ends of the clay.
    equation_after: int
    bridge: int
    clay: tuple[int, int]
    revised_clay_end: int
    revised: dict[int, Section]
    gap_ft: int
    shrink_percent: int
    rock_bulking_percent: int
    pits: tuple[Pit, Pit]
    truck_cy: int

    def station(self, index: int) -> str:
        gap = self.gap_ft if index > self.equation_after else 0
        return station(self.sections[index].distance_ft + gap)


def generate(rng: random.Random) -> Draft:
    solved = draw_solved(rng, _draw, _answer, Mistake, sound=_needs_borrow, margin=10)
    job = solved.facts
    back = job.sections[job.equation_after].distance_ft + rng.randint(8, 30)
    (cut_at, cut), (fill_at, fill) = job.revised.items()
    rows = [
        (job.station(i), s.cut_sf, s.rock_sf, s.fill_sf, _remark(rng, job, i))
        for i, s in enumerate(job.sections)
    ]
    draft = from_template(
        __file__,
        id="take-earthwork-balance",
        agency=agency(rng).upper(),
        contract=contract_number(rng),
        route=route(rng).upper(),
        job=job,
        sections=csv_text(("Station", "Cut SF", "Rock SF", "Fill SF", "Remarks"), rows),
        equation=equation(back, back + job.gap_ft),
        clay=[job.station(index) for index in (*job.clay, job.revised_clay_end)],
        cut=cut,
        cut_station=job.station(cut_at),
        fill=fill,
        fill_station=job.station(fill_at),
    )
    return replace(
        draft,
        title="Earthwork balance and borrow",
        workflow="takeoffs",
        tier="advanced",
        expected=solved.expected,
        wrong=solved.wrong,
        rules={"tolerance": dict.fromkeys(solved.expected, 1)},
    )


def _draw(rng: random.Random) -> Job:
    sections, distance = [], rng.randrange(2000, 9000, 100)
    for index in range(SECTION_COUNT):
        in_cut = index < 13
        cut = rng.randint(180, 520) if in_cut else rng.randint(0, 30)
        rock = rng.randint(40, 170) if 8 <= index <= 11 else 0
        fill = rng.randint(0, 40) if in_cut else rng.randint(380, 920)
        sections.append(Section(distance, cut, rock, fill))
        distance += rng.choice((50, 100, 100, 100, rng.randint(55, 95)))
    cut_at, fill_at = rng.randint(9, 10), rng.randint(25, 28)
    cutting, filling = sections[cut_at], sections[fill_at]
    more_rock, more_fill = rng.randint(30, 90), rng.randint(60, 190)
    return Job(
        sections,
        equation_after=rng.randint(14, 17),
        bridge=rng.randint(19, 22),
        clay=(rng.randint(1, 2), 4),
        revised_clay_end=rng.randint(5, 6),
        revised={
            cut_at: replace(
                cutting, cut_sf=cutting.cut_sf + 100, rock_sf=cutting.rock_sf + more_rock
            ),
            fill_at: replace(filling, fill_sf=filling.fill_sf + more_fill),
        },
        gap_ft=rng.randint(110, 390),
        shrink_percent=rng.randint(12, 20),
        rock_bulking_percent=rng.randint(15, 30),
        pits=(
            Pit(rng.randint(8, 13), rng.randint(12, 18)),
            Pit(rng.randint(15, 22), rng.randint(22, 32)),
        ),
        truck_cy=rng.choice((12, 14, 16, 18)),
    )


def _volumes_cy(job: Job, mistake: Mistake | None) -> dict[str, Fraction]:
    amended = mistake != Mistake.ADDENDUM
    sections = [job.revised.get(i, s) if amended else s for i, s in enumerate(job.sections)]
    clay = range(job.clay[0], job.revised_clay_end if amended else job.clay[1])
    volumes = dict.fromkeys(("common", "rock", "fill", "waste"), Fraction())
    for index, (near, far) in enumerate(pairwise(sections)):
        if index == job.bridge and mistake != Mistake.BRIDGE:
            continue
        cy_per_sf = Fraction(far.distance_ft - near.distance_ft, 54)
        common = (near.cut_sf - near.rock_sf + far.cut_sf - far.rock_sf) * cy_per_sf
        volumes["common"] += common
        volumes["rock"] += (near.rock_sf + far.rock_sf) * cy_per_sf
        volumes["fill"] += (near.fill_sf + far.fill_sf) * cy_per_sf
        if index in clay and mistake != Mistake.CLAY:
            volumes["waste"] += common
    return volumes


def _borrow_cy_and_loads(job: Job, mistake: Mistake | None) -> tuple[Fraction, Fraction]:
    def compacted(shrink_percent: int) -> Fraction:
        shrink = Fraction(shrink_percent, 100)
        return 1 / (1 + shrink) if mistake == Mistake.SHRINK else 1 - shrink

    volumes = _volumes_cy(job, mistake)
    pit = job.pits[0 if mistake == Mistake.ADDENDUM else 1]
    soil = (volumes["common"] - volumes["waste"]) * compacted(job.shrink_percent)
    rock = volumes["rock"] * (100 + job.rock_bulking_percent) / 100
    borrow = (volumes["fill"] - soil - rock) / compacted(pit.shrink_percent)
    return borrow, borrow * (100 + pit.swell_percent) / 100 / job.truck_cy


def _needs_borrow(job: Job) -> bool:
    return _borrow_cy_and_loads(job, None)[0] > 3000


def _answer(job: Job, mistake: Mistake | None) -> Answer:
    volumes = _volumes_cy(job, mistake)
    borrow, loads = _borrow_cy_and_loads(job, mistake)
    return {
        "common_excavation_cy": json_number(volumes["common"], 0),
        "rock_excavation_cy": json_number(volumes["rock"], 0),
        "embankment_cy": json_number(volumes["fill"], 0),
        "borrow_cy": json_number(borrow, 0),
        "borrow_loads": math.ceil(loads),
    }


def _remark(rng: random.Random, job: Job, index: int) -> str:
    if index in (job.bridge, job.bridge + 1):
        return "Begin bridge" if index == job.bridge else "End bridge"
    return rng.choice(("", "", "", "", "Ditch LT", "Field entrance RT", "Full superelevation"))
