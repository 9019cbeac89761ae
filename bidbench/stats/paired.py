"""Intervals for candidate minus baseline. Every array has one entry for each case."""

from collections.abc import Callable
from dataclasses import dataclass
from math import acos, exp, pi, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bidbench.errors import InputError
from bidbench.stats.critical import t_quantile
from bidbench.stats.intervals import MIN_COST_CASES, TAIL, Floats, Interval, Spending, rounded

# What an interval allows for cases that were not drawn, in cases. benchmarks/coverage.py tests
# each. These show no change, and these go from all to nothing:
_UNCHANGED = 2
UNSEEN_FLIPS = 0.25
# These move as far as the furthest that was seen, and these cost money and never pass:
_LIKE_THE_FURTHEST = 0.25
_UNSEEN_FAILURES = 0.1
# Scores come in steps, so the t interval errs a little more often than it says.
_LEEWAY = 0.95
# Of each case that really bears on a cost. Normal errors would give 3, but costs are skewed.
_COST_FREEDOM = 1.4
_ANGLES = np.linspace(0, 2 * pi, 720)


@dataclass(frozen=True)
class Change:
    """Candidate minus baseline."""

    # How many it rests on, with the variants of a case as one.
    cases: int = 0
    difference: float | None = None
    # It holds whatever the lost attempts would have scored.
    ci: Interval | None = None
    # Whether the lost attempts decide if there is a difference.
    inconclusive: bool = False

    @property
    def direction(self) -> int:
        """1 or -1 if the interval shows a rise or a fall, and otherwise 0."""
        return 0 if self.ci is None else (self.ci[0] > 0) - (self.ci[1] < 0)


class Estimate(NamedTuple):
    difference: float
    # Each case's part in its error.
    influence: Floats
    # From the chance that the truth lies beyond one end.
    interval: Callable[[float], Interval | None]

    def change(self, tail: float = TAIL) -> Change:
        return Change(len(self.influence), round(self.difference, 12) + 0.0, self.interval(tail))


def score_estimate(changes: Floats, weights: Floats, scores: Floats) -> Estimate:
    """The paired t interval, widened for cases not drawn. `scores` are those of every attempt.

    A few cases that change a lot are easy to miss, and the t interval then falls short on their
    side. Allowing for them at an end that shows a difference would hide real ones, so it is not.
    """
    weights = weights / weights.sum()
    mean, cases = float((weights * changes).sum()), round(1 / float((weights**2).sum()), 9)
    if cases < 2:
        return Estimate(mean, np.zeros(len(changes)), lambda tail: (-1.0, 1.0))
    influence = weights * (changes - mean) / np.sqrt(1 - weights)
    squares = float((influence**2).sum())
    # Where credit is mostly partial, a case seldom goes from all to nothing.
    flips = UNSEEN_FLIPS * max(float(((scores == 0) | (scores == 1)).mean()), 0.1)

    def end(side: int, t: float) -> float:
        towards_zero = _UNCHANGED * (min(side * mean, 0) / cases) ** 2
        variance = squares + towards_zero
        plain = mean + side * t * sqrt(variance)
        if side * plain < 0:
            return plain
        unseen = flips + _LIKE_THE_FURTHEST * max(float((side * changes).max()), 0) ** 2
        return side * min(side * mean + t * sqrt(variance + unseen / cases**2), 1)

    def interval(tail: float) -> Interval:
        t = t_quantile(cases - 1, _LEEWAY * tail)
        return rounded(end(-1, t), end(1, t))

    return Estimate(mean, influence, interval)


def score_estimate_of_arrays(baseline: ArrayLike, candidate: ArrayLike) -> Estimate:
    old, new = _scores(baseline, "baseline"), _scores(candidate, "candidate")
    if len(old) != len(new):
        raise InputError(
            f"baseline has {len(old)} cases and candidate {len(new)}. Give both the same cases."
        )
    changes = new.mean(axis=1) - old.mean(axis=1)
    return score_estimate(changes, np.ones(len(old)), np.append(old, new))


def cost_estimate(old: Spending, new: Spending) -> Estimate:
    """For the cost of 100 accepted attempts. Each side must have some cost, and a pass.

    Costs are skewed, so the errors are those of their logarithms, by the jackknife.
    """
    before, after = (100 * float(s.usd.sum() / s.accepted.sum()) for s in (old, new))
    if len(old.usd) < MIN_COST_CASES:
        return Estimate(after - before, np.zeros(len(old.usd)), lambda tail: None)
    (old_errors, old_size), (new_errors, new_size) = _log_errors(old), _log_errors(new)
    influence = after * new_errors - before * old_errors
    bearing = min(_cases_that_bear(influence), _cases_that_bear(new_errors - old_errors))
    freedom = min(len(influence) - 1, _COST_FREEDOM * bearing)
    apart = acos(np.clip((old_errors * new_errors).sum() / (old_size * new_size), -1, 1))

    def interval(tail: float) -> Interval | None:
        t = t_quantile(freedom, tail)
        if t * max(old_size, new_size) > 20:
            return None
        # Round the ellipse in which the two logarithms lie.
        changes = after * exp(t * new_size) ** np.cos(_ANGLES)
        changes -= before * exp(t * old_size) ** np.cos(_ANGLES + apart)
        return rounded(changes.min(), changes.max())

    return Estimate(after - before, influence, interval)


def median_estimate(changes: Floats) -> Estimate:
    """The sign test's interval, with each end between two values so that it is not too wide."""
    cases, middle, ranked = len(changes), float(np.median(changes)), np.sort(changes)

    def interval(tail: float) -> Interval | None:
        rank = (cases - 1 + NormalDist().inv_cdf(tail) * sqrt(cases)) / 2
        low, high = rounded(*np.interp([rank, cases - 1 - rank], np.arange(cases), ranked))
        return (low, high) if rank >= 0 and low < high else None

    return Estimate(middle, np.sign(changes - middle), interval)


def _log_errors(spending: Spending) -> tuple[Floats, float]:
    """Each case's part in the error of the logarithm of the cost, and that error's size."""
    usd, accepted, attempts = spending
    # The floors are for a case that holds all of the cost, or all of the passes.
    rest = (usd.sum() - usd).clip(min=usd.sum() / 100) / (accepted.sum() - accepted).clip(min=0.5)
    errors = (np.log(rest).mean() - np.log(rest)) * sqrt(1 - 1 / len(usd))
    unseen = _UNSEEN_FAILURES * (attempts.mean() / accepted.sum()) ** 2
    return errors, sqrt((errors**2).sum() + unseen)


def _cases_that_bear(errors: Floats) -> float:
    """Satterthwaite's count: near one if a single case makes most of the error."""
    squares = errors.round(12) ** 2
    return float(squares.sum() ** 2 / (squares**2).sum()) if squares.any() else len(errors)


def _scores(given: ArrayLike, name: str) -> Floats:
    try:
        scores = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        scores = np.zeros(0)
    if scores.ndim not in (1, 2) or not scores.size:
        raise InputError(f"{name}: give a row of numbers for each case, all of one length.")
    if not ((scores >= 0) & (scores <= 1)).all():
        raise InputError(f"{name}: every score must be from 0 to 1.")
    return scores.reshape(len(scores), -1)
