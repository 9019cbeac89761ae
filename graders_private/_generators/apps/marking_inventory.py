"""Stress: the value of the markings left on a network, for thousands of ranges at once."""

import heapq
import random
from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import NamedTuple, TypedDict

from bidbench.authoring.draft import Draft

from .._common import csv_text
from ._app import App, coin

MATERIALS = {"W": "Waterborne paint", "E": "Epoxy", "T": "Thermoplastic", "P": "Preformed tape"}
REMOVAL = "X"
NETWORK_FT = 60_000_000
LARGE_ROWS = 9_000
LARGE_RANGES = 3_000


@dataclass(frozen=True)
class Rules:
    rates_cents: dict[str, int]
    touch_up_ft: int
    later_row_wins: bool
    short_removals_count: bool
    removal_goes_first: bool


class Job(TypedDict):
    log: str
    ranges: str


class Work(NamedTuple):
    """Ordered so that the least is the one that governs."""

    precedence: tuple[int, bool, int]
    start: int
    end: int
    rate_cents: int


def values(rules: Rules, job: Job) -> list[int]:
    points, rates = _surviving(_works(rules, job["log"]))
    totals = [0]
    for start, end, rate in zip(points, points[1:], rates, strict=False):
        totals.append(totals[-1] + (end - start) * rate)

    def value_to(point: int) -> int:
        at = bisect_right(points, point) - 1
        return totals[at] + (point - points[at]) * rates[at]

    ranges = (_extent(*row.split(",")) for row in job["ranges"].split())
    return [value_to(end) - value_to(start) for start, end in ranges]


def _works(rules: Rules, log: str) -> list[Work]:
    works = []
    for row, line in enumerate(log.split()):
        day, origin, length, code = line.split(",")
        start, end = _extent(origin, length)
        removal = code == REMOVAL
        if end - start >= rules.touch_up_ft or (removal and rules.short_removals_count):
            order = -row if rules.later_row_wins else row
            precedence = (-int(day), removal and rules.removal_goes_first, order)
            works.append(Work(precedence, start, end, 0 if removal else rules.rates_cents[code]))
    return works


def _extent(origin: str, length: str) -> list[int]:
    return sorted((int(origin), int(origin) + int(length)))


def _surviving(works: list[Work]) -> tuple[list[int], list[int]]:
    """Each point at which the marking can change, and the rate from there on."""
    points = sorted({0, *(work.start for work in works), *(work.end for work in works)})
    waiting = sorted(works, key=lambda work: -work.start)
    active: list[Work] = []
    rates = []
    for point in points:
        while waiting and waiting[-1].start == point:
            heapq.heappush(active, waiting.pop())
        while active and active[0].end <= point:
            heapq.heappop(active)
        rates.append(active[0].rate_cents if active else 0)
    return points, rates


def _span(rng: random.Random, length: int, network_ft: int) -> str:
    start = rng.randint(0, network_ft - length)
    return f"{start + length},{-length}" if coin(rng, 0.2) else f"{start},{length}"


def _row(rng: random.Random, day: int, length: int, network_ft: int) -> str:
    return f"{day},{_span(rng, length, network_ft)},{rng.choice([*MATERIALS, REMOVAL])}"


def draw_job(rng: random.Random, rules: Rules) -> Job:
    lengths = (rules.touch_up_ft, rules.touch_up_ft - 1, *rng.sample(range(1, 900), 4))
    log = (
        _row(rng, rng.randint(8, 11), rng.choice(lengths), 1500) for _ in range(rng.randint(3, 12))
    )
    ranges = (_span(rng, rng.randint(0, 1600), 1600) for _ in range(3))
    return Job(log="\n".join(log), ranges="\n".join(ranges))


def draw_statewide(rng: random.Random) -> Job:
    """Long early works under many short late ones, so that painting and scanning are both slow."""
    log = [
        _row(rng, rng.randint(1, 30), rng.randint(NETWORK_FT // 4, NETWORK_FT), NETWORK_FT)
        if coin(rng, 0.3)
        else _row(rng, rng.randint(30, 99), rng.randint(20, 999), NETWORK_FT)
        for _ in range(LARGE_ROWS)
    ]
    ranges = (_span(rng, rng.randint(0, NETWORK_FT), NETWORK_FT) for _ in range(LARGE_RANGES))
    return Job(log="\n".join(log), ranges="\n".join(ranges))


def generate(rng: random.Random) -> Draft:
    cents = sorted(rng.sample(range(9, 95), len(MATERIALS)))
    rules = Rules(
        rates_cents=dict(zip(MATERIALS, cents, strict=True)),
        touch_up_ft=rng.randrange(50, 200, 5),
        later_row_wins=coin(rng),
        short_removals_count=coin(rng),
        removal_goes_first=coin(rng),
    )
    installed = {code: rate + rng.randint(3, 20) for code, rate in rules.rates_cents.items()}
    rows = (
        (code, name, installed[code], rules.rates_cents[code]) for code, name in MATERIALS.items()
    )
    job = Job(log="12,1000,-600,E\n3,0,2000,W\n20,1500,300,X", ranges="0,2000\n900,-700\n5000,100")
    return App(
        module_file=__file__,
        id="app-marking-inventory",
        title="Value of surviving pavement markings",
        tier="stress",
        function="markingValues",
        request="Our estimating tool needs a fast function that values the markings on the road.",
        rules=rules,
        solve=values,
        draw_input=draw_job,
        example=job,
        facts={"rates": csv_text(("code", "material", "install_cents_ft", "book_cents_ft"), rows)},
        edge_cases={
            "an empty log": job | {"log": ""},
            "no ranges": job | {"ranges": ""},
            "a range of no length": job | {"ranges": "500,0"},
            "final line breaks": Job(log=job["log"] + "\n", ranges=job["ranges"] + "\n"),
            "the whole network": Job(log=f"1,0,{NETWORK_FT},P", ranges=f"0,{NETWORK_FT}"),
        },
        large_inputs={"the statewide log": draw_statewide(rng)},
        misreadings={
            "uses installation prices": replace(rules, rates_cents=installed),
            "counts touch-ups": replace(rules, touch_up_ft=0),
            "breaks ties the other way": replace(rules, later_row_wins=not rules.later_row_wins),
        },
        miscodings={
            "scans every stretch for each range": (
                "valueTo(end) - valueTo(start)",
                "rates.reduce((sum, rate, i) => sum + (rate && rate * Math.max(0, "
                "Math.min(end, points[i + 1]) - Math.max(start, points[i]))), 0)",
            )
        },
    ).draft(rng)
