"""Made-up populations of cases, and the methods that bidbench's intervals are set beside."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import optimize, special, stats

from bidbench.stats.intervals import TAIL, Floats, Interval, Spending

REPEATS = 3
_RELEASED_SAMPLES = 4_000


@dataclass(frozen=True)
class Side:
    """One setting's attempts, as cases by repeats. Time is in proportion to cost."""

    scores: Floats
    usd: Floats

    @property
    def spending(self) -> Spending:
        cases, repeats = self.scores.shape
        won = (self.scores == 1).sum(axis=1).astype(float)
        return Spending(self.usd.sum(axis=1), won, np.full(cases, float(repeats)))

    @property
    def times(self) -> Floats:
        return np.where(self.scores == 1, self.usd, np.nan)


@dataclass(frozen=True)
class Rates:
    """Each case has a pass rate, and a size that its cost and time follow."""

    # The share of cases that always fail. The others' pass rates are Beta(a, b).
    hopeless: float
    a: float
    b: float
    cases: int = 30
    # Of the logarithm of a case's size. Repeats add 0.3, and so does the candidate.
    spread: float = 0.8
    # Taken from the candidate's pass rates.
    drop: float = 0
    # The share of cases that the candidate always fails.
    broken: float = 0
    # Added to the logarithm of the candidate's sizes.
    dearer: float = 0.2

    def draw(self, cases: int, rng: np.random.Generator) -> list[Side]:
        rates = rng.beta(self.a, self.b, (cases, 1)) * (rng.random((cases, 1)) >= self.hopeless)
        sizes = rng.lognormal(0, self.spread, (cases, 1))

        def side(rate: Floats, size: Floats) -> Side:
            shape = cases, REPEATS
            return Side(1.0 * (rng.random(shape) < rate), size * rng.lognormal(0, 0.3, shape))

        later = (rates - self.drop) * (rng.random((cases, 1)) >= self.broken)
        dearer = sizes * rng.lognormal(self.dearer, 0.3, (cases, 1))
        return [side(rates, sizes), side(later, dearer)]


@dataclass(frozen=True)
class Odds:
    """A case's log-odds have a spread of 2, and each setting adds a spread of its own."""

    # Each setting's true score.
    scores: tuple[float, ...]
    cases: int = 30
    repeats: int = REPEATS
    own: float = 0.7
    # An attempt scores a number around its case's rate, in place of 0 or 1.
    partial: bool = False

    def draw(self, cases: int, rng: np.random.Generator) -> list[Side]:
        centres = np.array([_centre(score, float(np.hypot(2, self.own))) for score in self.scores])
        odds = rng.normal(0, 2, (cases, 1)) + rng.normal(0, self.own, (len(centres), cases, 1))
        rates = special.expit(centres[:, None, None] + odds).repeat(self.repeats, axis=2)
        if self.partial:
            scores = rng.beta(4 * rates, 4 * (1 - rates))
        else:
            scores = 1.0 * (rng.random(rates.shape) < rates)
        return [Side(own, np.ones(own.shape)) for own in scores]


@cache
def _centre(score: float, spread: float) -> float:
    points, weights = np.polynomial.hermite_e.hermegauss(80)

    def excess(centre: float) -> float:
        return np.average(special.expit(centre + spread * points), weights=weights) - score

    return optimize.brentq(excess, -30, 30)


def t_interval(changes: Floats, tail: float = TAIL) -> Interval:
    reach = _t(len(changes) - 1, tail) * changes.std(ddof=1) / np.sqrt(len(changes))
    return changes.mean() - reach, changes.mean() + reach


@cache
def _t(freedom: int, tail: float) -> float:
    return stats.t.isf(tail, freedom)


def released_score_interval(changes: Floats, tail: float = TAIL) -> Interval:
    """As in 0.1.0: a Bayesian bootstrap, with a whole case more at the extreme for each end."""
    weights, extra = _weights(len(changes))
    total = np.einsum("sc,c->s", weights, changes)
    return _ends(total - extra, total + extra, tail)


def released_cost_interval(old: Spending, new: Spending) -> Interval:
    weights, extra = _weights(len(old.usd))
    rise = new.usd / new.accepted.sum() - old.usd / old.accepted.sum()

    def cost(side: Spending, like: np.intp, wins: float) -> Floats:
        usd = weights @ side.usd + extra * side.usd[like]
        return 100 * usd / (weights @ side.accepted + extra * wins)

    low = cost(new, rise.argmin(), REPEATS) - cost(old, rise.argmin(), 0)
    return _ends(low, cost(new, rise.argmax(), 0) - cost(old, rise.argmax(), REPEATS), TAIL)


@cache
def _weights(cases: int) -> tuple[Floats, Floats]:
    drawn = np.random.default_rng(0).dirichlet(np.ones(cases + 1), _RELEASED_SAMPLES)
    return drawn[:, 1:].copy(), drawn[:, 0].copy()


def _ends(low: Floats, high: Floats, tail: float) -> Interval:
    rank = int(tail * len(low))
    return np.partition(low, rank)[rank], -np.partition(-high, rank)[rank]


def shows(interval: Interval | None) -> bool:
    return interval is not None and (interval[0] > 0 or interval[1] < 0)


def print_row(*cells: object) -> None:
    shown = (f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(shown)} |", flush=True)


def print_header(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n|---|{'---:|' * (len(names) - 1)}")
