"""Standard: asphalt and tack from tapers, a paving exception and radius returns."""

import math
import random
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, draw_decimal, fixed_table, route
from .._paperwork import Answer, draw_solved, from_template, json_number
from ._stations import station

ROADS = ("Mill Race Rd", "Tanner Ln", "Old Quarry Rd", "Heron Way", "Depot St", "Kiln Hill Rd")


class Mistake(StrEnum):
    HABITUAL_RATE = "uses 110 lb per square yard per inch"
    BRIDGE = "paves across the bridge"
    QUARTER_CIRCLES = "takes each radius return as a quarter circle"
    RESIDUE = "reports residual asphalt as emulsion"


@dataclass(frozen=True)
class Segment:
    begin_ft: int
    end_ft: int
    begin_width_ft: int
    end_width_ft: int


@dataclass(frozen=True)
class Approach:
    road: str
    width_ft: int
    length_ft: int
    radius_ft: int


@dataclass(frozen=True)
class Course:
    inches: Decimal
    gmm: Decimal
    tack_gal_per_sy: Decimal


@dataclass(frozen=True)
class Job:
    segments: list[Segment]
    approaches: list[Approach]
    bridge_begin_ft: int
    bridge_ft: int
    surface: Course
    intermediate: Course
    residue_percent: int


def generate(rng: random.Random) -> Draft:
    solved = draw_solved(rng, _draw, _answer, Mistake, margin=2)
    job = solved.facts
    widths = [
        (station(s.begin_ft), station(s.end_ft), s.begin_width_ft, s.end_width_ft)
        for s in job.segments
    ]
    draft = from_template(
        __file__,
        id="take-paving-tonnage",
        agency=agency(rng).upper(),
        contract=contract_number(rng),
        route=route(rng).upper(),
        job=job,
        widths=fixed_table(("From Sta.", "To Sta.", "Width at start", "Width at end"), widths),
        approaches=fixed_table(
            ("Side road", "Throat width", "Length", "Return radius"),
            [(a.road, a.width_ft, a.length_ft, a.radius_ft) for a in job.approaches],
        ),
        bridge_begin=station(job.bridge_begin_ft),
        bridge_end=station(job.bridge_begin_ft + job.bridge_ft),
        mixes=_mix_table(rng, job),
    )
    return replace(
        draft,
        title="Overlay tonnage and tack coat",
        workflow="takeoffs",
        tier="standard",
        expected=solved.expected,
        wrong=solved.wrong,
        rules={"tolerance": {"surface_tons": 0.15, "intermediate_tons": 0.15, "tack_gal": 1}},
    )


def _draw(rng: random.Random) -> Job:
    narrow, wide = rng.choice((26, 28, 30)), rng.choice((38, 40, 42))
    segments, begin = [], rng.randrange(1000, 9000, 50)
    for first, last in ((narrow, narrow), (narrow, wide), (wide, wide), (wide, 32), (32, 32)):
        end = begin + (rng.randint(1400, 3800) if first == last else rng.randrange(250, 660, 10))
        segments.append(Segment(begin, end, first, last))
        begin = end
    approaches = [
        Approach(road, rng.randrange(20, 30, 2), rng.randrange(45, 80, 5), rng.randrange(25, 45, 5))
        for road in rng.sample(ROADS, 3)
    ]
    return Job(
        segments,
        approaches,
        bridge_begin_ft=rng.choice(segments[::2]).begin_ft + rng.randint(200, 900),
        bridge_ft=rng.randint(120, 340),
        surface=Course(draw_decimal(rng, "1.25", 2, "0.25"), _gmm(rng), Decimal("0.04")),
        intermediate=Course(draw_decimal(rng, "2.25", 3, "0.25"), _gmm(rng), Decimal("0.06")),
        residue_percent=rng.randint(57, 65),
    )


def _gmm(rng: random.Random) -> Decimal:
    return draw_decimal(rng, "2.390", "2.510", "0.001")


def _mainline_sy(job: Job, extra_width_ft: int, mistake: Mistake | None) -> Fraction:
    area = Fraction()
    for segment in job.segments:
        length = segment.end_ft - segment.begin_ft
        if segment.begin_ft < job.bridge_begin_ft < segment.end_ft and mistake != Mistake.BRIDGE:
            length -= job.bridge_ft
        width = Fraction(segment.begin_width_ft + segment.end_width_ft, 2) + extra_width_ft
        area += length * width
    return area / 9


def _answer(job: Job, mistake: Mistake | None) -> Answer:
    quarter = Fraction(math.pi) / 4
    fillet = quarter if mistake == Mistake.QUARTER_CIRCLES else 1 - quarter
    sides = sum(a.width_ft * a.length_ft + 2 * fillet * a.radius_ft**2 for a in job.approaches)
    lifts = {
        "surface_tons": (job.surface, _mainline_sy(job, 0, mistake) + Fraction(sides, 9)),
        "intermediate_tons": (job.intermediate, _mainline_sy(job, 1, mistake)),
    }
    answer: Answer = {}
    for key, (course, area_sy) in lifts.items():
        rate = 110 if mistake == Mistake.HABITUAL_RATE else Decimal("43.3") * course.gmm
        answer[key] = json_number(area_sy * Fraction(course.inches * rate) / 2000, 1)
    residual = sum(Fraction(course.tack_gal_per_sy) * sy for course, sy in lifts.values())
    residue = Fraction(100 if mistake == Mistake.RESIDUE else job.residue_percent, 100)
    return answer | {"tack_gal": json_number(residual / residue, 0)}


def _mix_table(rng: random.Random, job: Job) -> str:
    mixes = [
        ("SP-9.5", job.surface.gmm, "Approved"),
        ("SP-9.5", job.surface.gmm + Decimal("0.047"), "Expired"),
        ("SP-12.5", _gmm(rng), "Approved"),
        ("SP-19.0", job.intermediate.gmm, "Approved"),
        ("SP-19.0", job.intermediate.gmm - Decimal("0.038"), "Withdrawn"),
    ]
    rng.shuffle(mixes)
    rows = [
        (f"JMF-{n}", mix, "PG 64-22", gmm, f"{gmm * Decimal('0.96'):.3f}", status)
        for n, (mix, gmm, status) in enumerate(mixes, rng.randint(210, 880))
    ]
    return fixed_table(("Design", "Mix", "Binder", "Gmm", "Gmb", "Status"), rows)
