"""The best order in which to prospect for borrow, where each finding opens further steps."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidbench.authoring.draft import Draft

from .._common import csv_text, firms, number, redraw
from ._case import hard_case

PROMPT = """What should we carry in the bid for borrow? Assume that we prospect in the best possible
way, choosing each step in the light of all that we have found so far. Answer with one JSON object
with the keys expected_cost (dollars for prospecting and material together, to within $1),
first_step (the step to take first) and chance_commercial (the percentage chance that we end up
buying from the commercial pit, to within 0.01)."""

MEMO = """{firm}: Borrow for the Embankment

1. The embankment needs {fill} compacted cubic yards. All of it must come from one source. {shrink}
Prices are for a bank cubic yard, delivered.

2. The commercial pit is always available, at {price} with a shrinkage of 10 percent.

3. The prospecting list has the steps that we could take, each at most once and one at a time, for
its cost in dollars. A step has one of the findings listed for it, with the percentage chance shown,
and independently of all other steps. A finding may open further steps, or make a pit available at a
price and shrinkage. A step that no finding opens is open from the start.

4. There is time for any number of steps. We may switch between areas and come back as we like, and
what has been opened or made available stays so. We may stop at any time, and buy from the cheapest
source that is then available."""

# From level 4, since the usual shortcut to the mean does not give the spread.
RISK_PROMPT = """Add the key standard_deviation (dollars, to within $1), for the contingency."""
RISK = """

5. Our contingency is set from the standard deviation of the total cost, for prospecting and
material together, when we prospect in the way that has the least expected cost."""

# By level: areas, the depth of the steps in one, and the most steps that a finding opens.
_SIZES = ((2, 2, 1), (4, 2, 2), (5, 3, 2), (4, 4, 2), (5, 4, 2))
_KINDS = ("permit", "borings", "option", "survey")

Floats = NDArray[np.float64]
Course = tuple[NDArray[Any], NDArray[Any]]


@dataclass(frozen=True)
class Finding:
    chance: int
    opens: list["Step"]
    # The price in cents, and the shrinkage in percent.
    pit: tuple[int, int] | None


@dataclass(frozen=True)
class Step:
    name: str
    cost: int
    findings: list[Finding]


@dataclass(frozen=True)
class Search:
    areas: list[Step]
    fill: int
    commercial: int
    divides: bool

    def material(self, cents: int, shrinkage: int) -> float:
        factor = 100 / (100 - shrinkage) if self.divides else 1 + shrinkage / 100
        return self.fill * factor * cents / 100


def generate(rng: random.Random, level: int) -> Draft:
    def is_clear(search: Search) -> bool:
        best, second = sorted(_worth_trying_above(search, area) for area in search.areas)[:2]
        return second - best > 500 and 0.5 < solve(search)[2] < 70

    search = redraw(rng, lambda rng: draw(rng, level), is_clear)
    cost, first, chance = solve(search)
    expected = {
        "expected_cost": round(cost, 2),
        "first_step": first,
        "chance_commercial": round(chance, 4),
    }
    tolerance = {"expected_cost": 1, "chance_commercial": 0.01}
    if asks_risk := level > 3:
        expected["standard_deviation"] = round(standard_deviation(search), 2)
        tolerance["standard_deviation"] = 1
    commercial = search.material(search.commercial, 10)
    alone = min(_with_fallback(search, area, commercial) for area in search.areas)
    return hard_case(
        __file__,
        level,
        f"{PROMPT} {RISK_PROMPT * asks_risk}",
        _documents(rng, search, asks_risk),
        title="The expected cost of prospecting for borrow",
        tags=["planning"],
        expected=expected,
        rules={"tolerance": tolerance},
        wrong={
            name: expected | {"expected_cost": round(value)}
            for name, value in (("never prospects", commercial), ("keeps to the best area", alone))
            if value > cost + 2
        },
    )


def draw(rng: random.Random, level: int) -> Search:
    areas, depth, spread = _SIZES[level - 1]
    numbers = count(1)

    def step(height: int, usual: float) -> Step:
        name, good = f"{_KINDS[height - 1]}-{next(numbers)}", rng.randrange(20, 55, 5)
        fair = rng.randrange(15, 40, 5)
        findings = [finding(good, height, usual * 0.92), finding(fair, height, usual * 1.04)]
        return Step(
            name, rng.randint(30, 220) * 100, [*findings, Finding(100 - good - fair, [], None)]
        )

    def finding(chance: int, height: int, usual: float) -> Finding:
        is_pit = height == 1 or (level > 2 and height == 2 and rng.random() < 0.3)
        price = round(usual * rng.uniform(0.85, 1.1) * (1 if height == 1 else 1.15))
        opens = [step(height - 1, usual) for _ in range(rng.randint(1, spread) * (height > 1))]
        return Finding(chance, opens, (price, rng.randint(8, 22)) if is_pit else None)

    steps = [step(depth, rng.uniform(800, 950)) for _ in range(areas)]
    return Search(steps, rng.randint(60, 95) * 1000, rng.randint(1050, 1200), rng.random() < 0.5)


def solve(search: Search) -> tuple[float, str, float]:
    """The expected cost, the first step, and the percentage chance of buying commercially."""
    commercial = search.material(search.commercial, 10)
    points, slopes = _together([_curve(search, area) for area in search.areas])
    first = min(search.areas, key=lambda area: _worth_trying_above(search, area))
    chance = 100 * float(slopes[np.searchsorted(points, commercial) - 1])
    return _area_under(points, slopes, commercial), first.name, chance


# A curve is the best expected cost against the cost of a fallback, as its slope from each point on.
# The slope is the chance of taking the fallback, so those of independent steps multiply.
Curve = tuple[Floats, Floats]


def _aligned(curves: list[Curve]) -> tuple[Floats, list[Floats]]:
    points = np.unique(np.concatenate([[0.0], *(own for own, _ in curves)]))
    return points, [slope[np.searchsorted(own, points, "right") - 1] for own, slope in curves]


def _together(curves: list[Curve]) -> Curve:
    points, slopes = _aligned(curves)
    return points, np.prod([np.ones(len(points)), *slopes], axis=0)


def _curve(search: Search, step: Step) -> Curve:
    after = []
    for finding in step.findings:
        curves = [_curve(search, one) for one in finding.opens]
        if finding.pit:
            curves.append((np.array([0, search.material(*finding.pit)]), np.array([1.0, 0])))
        after.append(_together(curves))
    points, slopes = _aligned(after)
    slope = np.array([finding.chance / 100 for finding in step.findings]) @ np.array(slopes)
    saved = np.concatenate([[0], np.cumsum((1 - slope[:-1]) * np.diff(points))])
    n = int(np.searchsorted(saved, step.cost)) - 1
    even = points[n] + (step.cost - saved[n]) / (1 - slope[n])
    return np.concatenate([[0, even], points[n + 1 :]]), np.concatenate([[1], slope[n:]])


def _worth_trying_above(search: Search, step: Step) -> float:
    return float(_curve(search, step)[0][1])


def _with_fallback(search: Search, step: Step, fallback: float) -> float:
    return _area_under(*_curve(search, step), fallback)


def _area_under(points: Floats, slopes: Floats, end: float) -> float:
    return float(slopes @ np.diff(np.minimum(np.append(points, end), end)))


def standard_deviation(search: Search) -> float:
    """From the total cost's characteristic function, close to zero.

    The best search takes steps, and at last a source, in the order of their break-even prices. At
    each of those prices, a course has the function over the outcomes that end there, and over
    those that go on.
    """
    t, commercial = 1e-8, search.material(search.commercial, 10)
    prices = {id(search): commercial}
    for step in _steps(search.areas):
        prices[id(step)] = _worth_trying_above(search, step)
        prices |= {id(one): search.material(*one.pit) for one in step.findings if one.pit}
    turn = {key: n for n, key in enumerate(sorted(prices, key=prices.__getitem__))}
    turns = np.arange(len(turn))
    nothing = np.zeros(len(turn), complex), np.ones(len(turn), complex)

    def source(key: int) -> Course:
        return (turns == turn[key]) * np.exp(1j * t * prices[key]), (turns < turn[key]) + 0j

    def both(a: Course, b: Course) -> Course:
        return a[0] * b[1] + b[0] * a[1], a[1] * b[1]

    def course(step: Step) -> Course:
        ends, goes_on = np.zeros((2, len(turn)), complex)
        for one in step.findings:
            opened = [*map(course, one.opens), *([source(id(one))] if one.pit else [])]
            after, weight = (
                reduce(both, opened, nothing),
                np.exp(1j * t * step.cost) * one.chance / 100,
            )
            ends, goes_on = ends + weight * after[0], goes_on + weight * after[1]
        n = turn[id(step)]
        ends[n], ends[:n], goes_on[:n] = ends[: n + 1].sum(), 0, 1
        return ends, goes_on

    ends, _ = reduce(both, map(course, search.areas), source(id(search)))
    return float(np.sqrt(-2 * np.log(abs(ends.sum()))) / t)


def _steps(steps: list[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        for one in step.findings:
            yield from _steps(one.opens)


def _rows(steps: list[Step]) -> Iterator[tuple[object, ...]]:
    for step in _steps(steps):
        for name, one in zip(("good", "fair", "poor"), step.findings, strict=True):
            pit = (f"{one.pit[0] / 100:.2f}", one.pit[1]) if one.pit else ("", "")
            yield step.name, step.cost, name, one.chance, " ".join(s.name for s in one.opens), *pit


def _documents(rng: random.Random, search: Search, asks_risk: bool) -> dict[str, str]:
    how = "divided by one minus" if search.divides else "multiplied by one plus"
    header = ("step", "cost", "finding", "chance", "opens", "pit_price", "pit_shrinkage")
    return {
        "memo.txt": (MEMO + RISK * asks_risk).format(
            firm=firms(rng, 1)[0],
            fill=number(search.fill),
            shrink=f"Bank volume is compacted volume {how} the source's shrinkage, unrounded.",
            price=f"${search.commercial / 100:.2f}",
        ),
        "prospecting.csv": csv_text(header, _rows(search.areas)),
    }
