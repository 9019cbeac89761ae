"""Intervals from a Bayesian bootstrap of whole cases. Every array has one entry for each case.

A sample gives each case a random weight, so repeats stay together. A plain bootstrap knows only
the cases that it saw, so it is too narrow for few cases and has no width at a perfect score. Here
each end of an interval also weighs one more case, as bad for that end as a case can be. With one
attempt a case this gives the exact intervals: Clopper-Pearson's and the sign test's.
"""

from collections.abc import Iterator, Sequence
from math import ceil, isfinite
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Interval = tuple[float, float]
Floats = NDArray[np.float64]

SAMPLES = 10_000
SEED = 0
# The chance that the truth lies beyond one end.
TAIL = 0.025
# Costs have no ceiling, so a handful of cases says nothing about the next one.
MIN_COST_CASES = 6
_SAMPLES_IN_TAIL = 25
_MOST_SAMPLES = 100_000
_BLOCK_CELLS = 1 << 15


class Spending(NamedTuple):
    usd: Floats
    accepted: Floats
    attempts: Floats


def mean_interval(
    totals: Floats, weights: Floats, floor: float = 0, tail: float = TAIL
) -> Interval:
    """For sum(totals) / sum(weights), where a case's own mean lies from `floor` to 1."""
    (total, weight), extra = _sums([totals, weights], tail)
    extra = extra * weights.max()
    low, high = ((total + bound * extra) / (weight + extra) for bound in (floor, 1))
    return _ends(low, high, tail)


def cost_interval(spending: Spending) -> Interval | None:
    """For the cost of 100 accepted attempts."""
    if len(spending.usd) < MIN_COST_CASES or not spending.accepted.any():
        return None
    (usd, accepted), extra = _sums([spending.usd, spending.accepted], TAIL)
    low = (usd + extra * spending.usd.min()) / (accepted + extra * spending.attempts.max())
    high = (usd + extra * spending.usd.max()) / accepted
    return _if_wide(_ends(100 * low, 100 * high, TAIL))


def cost_change_interval(old: Spending, new: Spending, tail: float = TAIL) -> Interval | None:
    """For the change in the cost of 100 accepted attempts, on the same cases."""
    if len(old.usd) < MIN_COST_CASES or not (old.accepted.any() and new.accepted.any()):
        return None
    (old_usd, old_won, new_usd, new_won), extra = _sums([*old[:2], *new[:2]], tail)
    rise = new.usd / new.accepted.sum() - old.usd / old.accepted.sum()

    def change(like: np.intp, old_wins: float, new_wins: float) -> Floats:
        before: Floats = (old_usd + extra * old.usd[like]) / (old_won + extra * old_wins)
        after: Floats = (new_usd + extra * new.usd[like]) / (new_won + extra * new_wins)
        return 100 * (after - before)

    low = change(rise.argmin(), 0, new.attempts.max())
    high = change(rise.argmax(), old.attempts.max(), 0)
    return _if_wide(_ends(low, high, tail))


def median_interval(cases: Sequence[Sequence[float]], tail: float = TAIL) -> Interval | None:
    """For the median of all the values. None if the cases are too few to bound it."""
    cases = [case for case in cases if len(case)]
    if not cases:
        return None
    sizes = [len(case) for case in cases]
    values = np.concatenate(cases)
    order = values.argsort(kind="stable")
    owners = np.repeat(np.arange(len(cases)), sizes)[order]
    ranked = np.append(values[order], np.inf)
    lows, highs = [], []
    for weights, extra in _draws(len(cases), tail, len(values)):
        below = weights[:, owners].cumsum(axis=1)
        half, shift = below[:, -1:] / 2, extra[:, None] * max(sizes) / 2
        low = ranked[(below < half - shift).sum(axis=1)]
        lows.append(np.where((shift < half).ravel(), low, -np.inf))
        highs.append(ranked[(below < half + shift).sum(axis=1)])
    return _if_wide(_ends(np.concatenate(lows), np.concatenate(highs), tail))


def _draws(cases: int, tail: float, width: int) -> Iterator[tuple[Floats, Floats]]:
    """Blocks of samples: the weights of the cases, and of the one more."""
    generator = np.random.default_rng(SEED)
    samples = min(max(SAMPLES, ceil(_SAMPLES_IN_TAIL / tail)), _MOST_SAMPLES)
    block = max(1, _BLOCK_CELLS // width)
    for done in range(0, samples, block):
        weights = generator.standard_exponential((min(block, samples - done), cases + 1))
        # A view would keep its whole block in memory.
        yield weights[:, 1:], weights[:, 0].copy()


def _sums(columns: Sequence[Floats], tail: float) -> tuple[Floats, Floats]:
    """Each column's weighted sum in each sample, and the weight of the one more case."""
    table, cases = np.array(columns), len(columns[0])
    # einsum, as a matrix product would start a thread on every core.
    blocks = [(np.einsum("kc,sc->ks", table, w), e) for w, e in _draws(cases, tail, cases)]
    return np.hstack([sums for sums, _ in blocks]), np.hstack([extra for _, extra in blocks])


def _ends(low: Floats, high: Floats, tail: float) -> Interval:
    ends = np.quantile(low, tail, method="lower"), np.quantile(high, 1 - tail, method="higher")
    # Rounding hides the last bits, which differ between processors.
    return float(f"{ends[0]:.9g}"), float(f"{ends[1]:.9g}")


def _if_wide(interval: Interval) -> Interval | None:
    low, high = interval
    return interval if isfinite(low) and isfinite(high) and low < high else None
