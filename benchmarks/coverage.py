"""How often the report's 95% intervals hold the truth, beside a plain percentile bootstrap's.

Usage: python benchmarks/coverage.py [TRIALS]

Each trial draws a suite from a made-up population of cases, whose truth is that of 400,000 cases.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bidbench.stats import intervals
from bidbench.stats.intervals import Floats, Interval, Spending

REPEATS = 3
POPULATION = 400_000
PLAIN_SAMPLES = 1_000


@dataclass(frozen=True)
class World:
    # The share of cases that always fail. The others' pass rates are Beta(a, b).
    hopeless: float
    a: float
    b: float
    cases: int = 30
    # Of the logarithm of a case's cost and time. Repeats add 0.3.
    spread: float = 0.8
    # Taken from the candidate's pass rates.
    drop: float = 0
    # The share of cases that the candidate always fails.
    broken: float = 0


@dataclass(frozen=True)
class Side:
    """One setting's attempts, as cases by repeats. Time is in proportion to cost."""

    accepted: NDArray[np.bool_]
    usd: Floats

    @property
    def spending(self) -> Spending:
        won = self.accepted.sum(axis=1).astype(float)
        return Spending(self.usd.sum(axis=1), won, np.full(len(won), float(REPEATS)))

    @property
    def times(self) -> Floats:
        return np.where(self.accepted, self.usd, np.nan)


Picks = NDArray[np.int64]


@dataclass(frozen=True)
class Measure:
    # Its value for each row of picked cases.
    value: Callable[[Side, Side, Picks], Floats]
    interval: Callable[[Side, Side], Interval | None]


def draw(world: World, cases: int, rng: np.random.Generator) -> tuple[Side, Side]:
    rates = rng.beta(world.a, world.b, (cases, 1)) * (rng.random((cases, 1)) >= world.hopeless)
    sizes = rng.lognormal(0, world.spread, (cases, 1))

    def side(rate: Floats, size: Floats) -> Side:
        shape = cases, REPEATS
        return Side(rng.random(shape) < rate, size * rng.lognormal(0, 0.3, shape))

    later = (rates - world.drop) * (rng.random((cases, 1)) >= world.broken)
    return side(rates, sizes), side(later, sizes * rng.lognormal(0.2, 0.3, (cases, 1)))


def median(values: Floats) -> Floats:
    """Of each row, leaving out NaN."""
    ranked, known = np.sort(values, axis=1), (~np.isnan(values)).sum(axis=1)
    rows = np.arange(len(values))
    middle: Floats = (ranked[rows, (known - 1) // 2] + ranked[rows, known // 2]) / 2
    return middle


def score(side: Side, picks: Picks) -> Floats:
    return np.asarray(side.accepted.mean(axis=1)[picks].mean(axis=1))


def cost(side: Side, picks: Picks) -> Floats:
    usd, won, _ = side.spending
    return np.asarray(100 * usd[picks].sum(axis=1) / np.maximum(won[picks].sum(axis=1), 1e-9))


def slowdowns(old: Side, new: Side) -> Floats:
    return median(new.times) - median(old.times)


SCORE = Measure(
    lambda old, _, picks: score(old, picks),
    lambda old, _: intervals.mean_interval(*old.spending[1:]),
)
COST = Measure(
    lambda old, _, picks: cost(old, picks), lambda old, _: intervals.cost_interval(old.spending)
)
LATENCY = Measure(
    lambda old, _, picks: median(old.times[picks].reshape(len(picks), -1)),
    lambda old, _: intervals.median_interval([list(t[~np.isnan(t)]) for t in old.times]),
)
SCORE_CHANGE = Measure(
    lambda old, new, picks: score(new, picks) - score(old, picks),
    lambda old, new: intervals.mean_interval(
        new.spending.accepted - old.spending.accepted, old.spending.attempts, floor=-1
    ),
)
COST_CHANGE = Measure(
    lambda old, new, picks: cost(new, picks) - cost(old, picks),
    lambda old, new: intervals.cost_change_interval(old.spending, new.spending),
)
LATENCY_CHANGE = Measure(
    lambda old, new, picks: median(slowdowns(old, new)[picks]),
    lambda old, new: intervals.median_interval([[d] for d in slowdowns(old, new) if d == d]),
)

MIDDLE = World(hopeless=0, a=0.6, b=0.6)
HIGH = World(hopeless=0.03, a=12, b=0.3)
STUDIES = {
    "Score near 50%": (SCORE, MIDDLE),
    "Score near 50%, 6 cases": (SCORE, replace(MIDDLE, cases=6)),
    "Score near 50%, 150 cases": (SCORE, replace(MIDDLE, cases=150)),
    "Score near 95%": (SCORE, HIGH),
    "Score near 99%": (SCORE, World(hopeless=0.005, a=40, b=0.2)),
    "Cost, score near 50%": (COST, MIDDLE),
    "Cost, score near 95%": (COST, HIGH),
    "Cost, score near 95%, 10 cases": (COST, replace(HIGH, cases=10)),
    "Cost, score near 95%, heavy tail": (COST, replace(HIGH, spread=1.3)),
    "Latency, score near 50%": (LATENCY, MIDDLE),
    "Latency, score near 95%": (LATENCY, HIGH),
    "Paired score, no true change": (SCORE_CHANGE, MIDDLE),
    "Paired score, near 95% and 5 points lower": (SCORE_CHANGE, replace(HIGH, drop=0.05)),
    "Paired score, near 95% and 12% of cases broken": (SCORE_CHANGE, replace(HIGH, broken=0.12)),
    "Paired cost": (COST_CHANGE, HIGH),
    "Paired latency": (LATENCY_CHANGE, MIDDLE),
}


@dataclass(frozen=True)
class Coverage:
    # Among the trials that gave an interval.
    ours: float
    plain: float
    # The median of our width over the plain one's.
    width: float


def measure_coverage(measure: Measure, world: World, trials: int) -> Coverage:
    rng = np.random.default_rng(1)
    [truth] = measure.value(*draw(world, POPULATION, rng), np.arange(POPULATION)[None])
    ours, plain, widths = [], [], []
    for _ in range(trials):
        sides = draw(world, world.cases, rng)
        picks = rng.integers(world.cases, size=(PLAIN_SAMPLES, world.cases))
        low, high = np.nanquantile(measure.value(*sides, picks), (0.025, 0.975))
        plain.append(low <= truth <= high)
        if interval := measure.interval(*sides):
            ours.append(interval[0] <= truth <= interval[1])
            widths.append((interval[1] - interval[0]) / (high - low) if high > low else np.inf)
    return Coverage(float(np.mean(ours)), float(np.mean(plain)), float(np.median(widths)))


def main(trials: int) -> None:
    print("| Figure | bidbench | Plain bootstrap | Width against plain |\n|---|---:|---:|---:|")
    for name, study in STUDIES.items():
        found = measure_coverage(*study, trials)
        width = f"{found.width:.2f}" if np.isfinite(found.width) else "plain has none"
        print(f"| {name} | {found.ours:.1%} | {found.plain:.1%} | {width} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2_000)
