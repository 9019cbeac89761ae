"""Standard: the pay length of a run, across station equations and exceptions.

Stations fall on quarters of a foot, which binary floating point holds exactly.
"""

import math
import random
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypedDict

from bidbench.authoring.draft import Draft

from ._app import App, coin

REGION_FT = 1500


@dataclass(frozen=True)
class Rules:
    opening_ft: int
    step_ft: int
    railroads_always_deducted: bool
    opening_is_measured_whole: bool
    rounds_each_side: bool


class Equation(TypedDict):
    back: str
    ahead: str


class Gap(TypedDict):
    kind: str
    begin: str
    end: str


class Run(TypedDict):
    begin: str
    end: str
    sides: int
    equations: list[Equation]
    exceptions: list[Gap]


def measure(rules: Rules, run: Run) -> dict[str, float]:
    start, stop = _extent(run, run["equations"])
    always = {"bridge", "railroad"} if rules.railroads_always_deducted else {"bridge"}
    gaps = []
    for gap in run["exceptions"]:
        low, high = _extent(gap, run["equations"])
        inside = max(low, start), min(high, stop)
        length = high - low if rules.opening_is_measured_whole else inside[1] - inside[0]
        if inside[0] < inside[1] and (gap["kind"] in always or length > rules.opening_ft):
            gaps.append(inside)
    pieces = pairwise(sorted({point for gap in gaps for point in gap}))
    deducted = sum(b - a for a, b in pieces if any(low <= a < high for low, high in gaps))
    net = stop - start - deducted
    lengths = [net] * run["sides"] if rules.rounds_each_side else [net * run["sides"]]
    pay = sum(math.ceil(length / rules.step_ft) * rules.step_ft for length in lengths)
    return {"gross_ft": stop - start, "deducted_ft": deducted, "pay_ft": pay}


def _extent(span: Run | Gap, equations: list[Equation]) -> list[float]:
    return sorted(_distance(station, equations) for station in (span["begin"], span["end"]))


def _distance(station: str, equations: list[Equation]) -> float:
    plain, _, region = station.partition(" R")
    passed = equations[: int(region or 1) - 1]
    return _feet(plain) + sum(_feet(each["back"]) - _feet(each["ahead"]) for each in passed)


def _feet(station: str) -> float:
    return float(station.replace("+", ""))


def _station(feet: float) -> str:
    return f"{int(feet // 100)}+{feet % 100:05.2f}".removesuffix(".00")


def draw_run(rng: random.Random, rules: Rules) -> Run:
    starts = [rng.randint(2000, 40000) / 4]
    for _ in range(rng.randint(0, 3)):
        starts.append(starts[-1] + REGION_FT + rng.randint(-2400, 2400) / 4)
    total = REGION_FT * len(starts)

    def label(distance: float) -> str:
        region, along = divmod(min(max(distance, 0), total - 1), REGION_FT)
        suffix = f" R{int(region) + 1}" if region or coin(rng, 0.3) else ""
        return _station(starts[int(region)] + along) + suffix

    ends = [rng.randrange(4 * total) / 4 for _ in range(2)]
    anchors, gaps = [*ends, (ends[0] + ends[1]) // 2], []
    for _ in range(rng.randint(0, 5)):
        length = rng.choice((rules.opening_ft, rng.randint(40, 4 * rules.opening_ft + 200) / 4))
        low = rng.choice(anchors) - rng.randint(0, int(length))
        begin, end = rng.sample((label(low), label(low + length)), 2)
        kind = rng.choice(("bridge", "railroad", "intersection", "driveway"))
        gaps.append(Gap(kind=kind, begin=begin, end=end))
    return Run(
        begin=label(ends[0]),
        end=label(ends[1]),
        sides=rng.randint(1, 2),
        equations=[
            Equation(back=_station(a + REGION_FT), ahead=_station(b)) for a, b in pairwise(starts)
        ],
        exceptions=gaps,
    )


def generate(rng: random.Random) -> Draft:
    rules = Rules(
        opening_ft=rng.randint(24, 60),
        step_ft=rng.choice((2, 5, 10, 20, 25)),
        railroads_always_deducted=coin(rng),
        opening_is_measured_whole=coin(rng),
        rounds_each_side=coin(rng),
    )
    printed, proposed = (
        rules.opening_ft + rng.randint(10, 25),
        rules.opening_ft - rng.randint(6, 12),
    )
    run = Run(
        begin="20+00",
        end="30+00 R2",
        sides=1,
        equations=[Equation(back="26+50.25", ahead="24+10")],
        exceptions=[Gap(kind="bridge", begin="21+00", end="22+20.50")],
    )
    return App(
        module_file=__file__,
        id="app-pay-length",
        title="Pay length across station equations",
        tier="standard",
        function="payLength",
        request="Our takeoff tool needs a function for the pay length of a rumble strip run.",
        rules=rules,
        solve=measure,
        draw_input=draw_run,
        example=run,
        facts={"printed_ft": printed, "proposed_ft": proposed},
        edge_cases={
            "no length": run | {"end": "20+00"},
            "the two sides of an equation": run | {"begin": "26+50.25", "end": "24+10 R2"},
            "wholly on a bridge": run | {"begin": "22+00", "end": "21+10"},
            "a lower station farther along": run | {"begin": "26+00", "end": "25+00 R2"},
            "one bridge listed twice": run | {"exceptions": run["exceptions"] * 2},
        },
        misreadings={
            "keeps the manual's printed limit": replace(rules, opening_ft=printed),
            "takes the limit that was turned down": replace(rules, opening_ft=proposed),
        },
        miscodings={
            "reverses the equations": ("feet(back) - feet(ahead)", "feet(ahead) - feet(back)"),
            "deducts overlaps twice": ("Math.max(low, reached)", "low"),
        },
    ).draft(rng)
