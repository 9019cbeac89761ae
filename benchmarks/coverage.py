"""How often bidbench's 95% intervals hold the truth, and how often they show a difference.

Usage: python -m benchmarks.coverage [TRIALS]

Each trial draws a suite from a made-up population of cases, whose truth is that of 400,000 cases.
Differences stand beside the paired t-test and the method of 0.1.0. Exits 1 if a target is missed.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from benchmarks import worlds
from benchmarks.worlds import Odds, Rates, Side, print_header, print_row, shows
from bidbench.stats import intervals, paired, score_difference
from bidbench.stats.intervals import Floats, Interval

POPULATION = 400_000
Method = Callable[[Side, Side], Interval | None]


@dataclass(frozen=True)
class Measure:
    value: Callable[[Side, Side], float]
    # bidbench's first. None where a method has nothing to say.
    methods: tuple[Method | None, ...]


def cost(side: Side) -> float:
    return 100 * side.usd.sum() / side.spending.accepted.sum()


def medians(times: Floats) -> Floats:
    """Of each row, leaving out NaN."""
    ranked, known = np.sort(times, axis=1), (~np.isnan(times)).sum(axis=1)
    rows = np.arange(len(times))
    return (ranked[rows, (known - 1) // 2] + ranked[rows, known // 2]) / 2


def gains(old: Side, new: Side) -> Floats:
    return new.scores.mean(axis=1) - old.scores.mean(axis=1)


def slowdowns(old: Side, new: Side) -> Floats:
    changes = medians(new.times) - medians(old.times)
    return changes[~np.isnan(changes)]


def sign_interval(changes: Floats) -> Interval | None:
    """What the method of 0.1.0 comes to for a median."""
    rank = int(stats.binom.ppf(intervals.TAIL, len(changes), 0.5))
    return (np.sort(changes)[rank - 1], np.sort(changes)[-rank]) if rank else None


def cost_t_interval(old: Side, new: Side) -> Interval:
    """By the delta method."""

    def parts(side: Side) -> Floats:
        usd, accepted, _ = side.spending
        return cost(side) + (100 * usd - cost(side) * accepted) / accepted.mean()

    return worlds.t_interval(parts(new) - parts(old))


SCORE = Measure(
    lambda old, _: old.scores.mean(), (lambda old, _: intervals.mean_interval(*old.spending[1:]),)
)
COST = Measure(lambda old, _: cost(old), (lambda old, _: intervals.cost_interval(old.spending),))
LATENCY = Measure(
    lambda old, _: np.nanmedian(old.times),
    (lambda old, _: intervals.median_interval([list(t[~np.isnan(t)]) for t in old.times]),),
)
SCORE_CHANGE = Measure(
    lambda old, new: gains(old, new).mean(),
    (
        lambda old, new: score_difference(old.scores, new.scores).ci,
        lambda old, new: worlds.t_interval(gains(old, new)),
        lambda old, new: worlds.released_score_interval(gains(old, new)),
    ),
)
COST_CHANGE = Measure(
    lambda old, new: cost(new) - cost(old),
    (
        lambda old, new: paired.cost_estimate(old.spending, new.spending).change().ci,
        cost_t_interval,
        lambda old, new: worlds.released_cost_interval(old.spending, new.spending),
    ),
)
LATENCY_CHANGE = Measure(
    lambda old, new: np.median(slowdowns(old, new)),
    (
        lambda old, new: paired.median_estimate(slowdowns(old, new)).change().ci,
        None,
        lambda old, new: sign_interval(slowdowns(old, new)),
    ),
)


@dataclass(frozen=True)
class Study:
    measure: Measure
    world: Rates | Odds
    # Whether the truth is a change of exactly nothing.
    unchanged: bool = False
    covers: tuple[float, float] = (0.93, 0.98)
    least_shown: float = 0


MIDDLE = Rates(hopeless=0, a=0.6, b=0.6)
HIGH = Rates(hopeless=0.03, a=12, b=0.3)
_SAME_COST = -(0.3**2) / 2
SINGLE = {
    "Score near 50%": Study(SCORE, MIDDLE),
    "Score near 50%, 6 cases": Study(SCORE, replace(MIDDLE, cases=6)),
    "Score near 50%, 150 cases": Study(SCORE, replace(MIDDLE, cases=150)),
    "Score near 95%": Study(SCORE, HIGH),
    "Score near 99%": Study(SCORE, Rates(hopeless=0.005, a=40, b=0.2)),
    "Cost, score near 50%": Study(COST, MIDDLE),
    "Cost, score near 95%": Study(COST, HIGH),
    "Cost, score near 95%, 10 cases": Study(COST, replace(HIGH, cases=10)),
    "Cost, score near 95%, heavy tail": Study(COST, replace(HIGH, spread=1.3)),
    "Latency, score near 50%": Study(LATENCY, MIDDLE),
    "Latency, score near 95%": Study(LATENCY, HIGH),
}
PAIRED = {
    "Score, 85% to 95%": Study(SCORE_CHANGE, Odds((0.85, 0.95)), least_shown=0.5),
    "Score, 70% to 85%": Study(SCORE_CHANGE, Odds((0.7, 0.85)), least_shown=0.68),
    "Score, 70% to 85%, 1 repeat": Study(SCORE_CHANGE, Odds((0.7, 0.85), repeats=1)),
    "Score, 70% to 85%, 12 cases": Study(SCORE_CHANGE, Odds((0.7, 0.85), cases=12)),
    "Score, 70% to 75%, 200 cases": Study(SCORE_CHANGE, Odds((0.7, 0.75), cases=200)),
    "Score, 70% to 78%, partial credit": Study(SCORE_CHANGE, Odds((0.7, 0.78), partial=True)),
    "Score, near 95% and 5 points lower": Study(SCORE_CHANGE, replace(HIGH, drop=0.05)),
    "Score, near 95% and 12% of cases broken": Study(SCORE_CHANGE, replace(HIGH, broken=0.12)),
    "Score, no change near 50%": Study(SCORE_CHANGE, MIDDLE, True),
    "Score, no change at 70%": Study(SCORE_CHANGE, Odds((0.7, 0.7)), True),
    "Score, no change at 85%": Study(SCORE_CHANGE, Odds((0.85, 0.85)), True),
    "Score, no change, partial credit": Study(SCORE_CHANGE, Odds((0.7, 0.7), partial=True), True),
    "Score, no change near 95%": Study(SCORE_CHANGE, HIGH, True, covers=(0.93, 1)),
    "Cost, 28% more, score near 95%": Study(COST_CHANGE, HIGH),
    "Cost, 28% more, score near 50%": Study(COST_CHANGE, MIDDLE),
    "Cost, 28% more, heavy tail": Study(COST_CHANGE, replace(HIGH, spread=1.3)),
    "Cost, three times as much": Study(COST_CHANGE, replace(HIGH, dearer=1.05)),
    "Cost, no change": Study(COST_CHANGE, replace(HIGH, dearer=_SAME_COST), True),
    "Latency, 22% more": Study(LATENCY_CHANGE, MIDDLE),
    "Latency, no change": Study(LATENCY_CHANGE, replace(HIGH, dearer=0), True),
}


@dataclass(frozen=True)
class Found:
    # Among the trials that gave an interval.
    covered: float
    shown: float


def run_study(study: Study, trials: int) -> list[Found | None]:
    rng, world = np.random.default_rng(1), study.world
    truth = 0 if study.unchanged else study.measure.value(*world.draw(POPULATION, rng))
    suites = [world.draw(world.cases, rng) for _ in range(trials)]

    def found(method: Method) -> Found:
        ends = [method(*sides) for sides in suites]
        covered = np.mean([low <= truth <= high for low, high in filter(None, ends)])
        return Found(float(covered), float(np.mean(list(map(shows, ends)))))

    return [found(method) if method else None for method in study.measure.methods]


def meets_targets(study: Study, found: Found) -> bool:
    honest = not study.unchanged or found.shown <= 0.05
    low, high = study.covers
    return honest and low <= found.covered <= high and found.shown >= study.least_shown


def main(trials: int) -> None:
    names, missed = ("bidbench", "t-test", "0.1.0"), []
    print_header("Difference", *(f"{what}: {n}" for what in ("Covers", "Shown") for n in names))
    for name, study in PAIRED.items():
        each = run_study(study, trials)
        print_row(
            name, *(f.covered if f else "" for f in each), *(f.shown if f else "" for f in each)
        )
        missed += [] if meets_targets(study, each[0]) else [name]
    print_header("One setting", "Covers")
    for name, study in SINGLE.items():
        # Each of these is a whole bootstrap.
        print_row(name, run_study(study, trials // 10)[0].covered)
    if missed:
        sys.exit(f"Off target: {'; '.join(missed)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
