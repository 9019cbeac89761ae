"""One setting's intervals, from a Bayesian bootstrap of whole cases.

A sample gives each case a random weight, so repeats stay together. A plain bootstrap knows only
the cases that it saw, so it is too narrow for few cases and has no width at a perfect score. Here
each end of an interval also weighs one more case, as bad for that end as a case can be. With one
attempt a case this gives the exact intervals: Clopper-Pearson's and the sign test's.
"""

from collections.abc import Iterator, Sequence
from math import isfinite
from typing import NamedTuple, SupportsFloat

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
# Past a thousand values an interval is narrow, and fewer samples place its ends well enough.
_MOST_CELLS, _FEWEST_SAMPLES = 1_000 * SAMPLES, 1_000
_BLOCK_CELLS = 1 << 15


class Spending(NamedTuple):
    usd: Floats
    accepted: Floats
    attempts: Floats


def mean_interval(totals: Floats, weights: Floats) -> Interval:
    """For sum(totals) / sum(weights), where a case's own mean lies from 0 to 1."""
    (total, weight), extra = _sums([totals, weights])
    extra = extra * weights.max()
    low, high = ((total + bound * extra) / (weight + extra) for bound in (0, 1))
    return _ends(low, high)


def cost_interval(spending: Spending) -> Interval | None:
    """For the cost of 100 accepted attempts."""
    if len(spending.usd) < MIN_COST_CASES or not spending.accepted.any():
        return None
    (usd, accepted), extra = _sums([spending.usd, spending.accepted])
    low = (usd + extra * spending.usd.min()) / (accepted + extra * spending.attempts.max())
    high = (usd + extra * spending.usd.max()) / accepted
    return _if_wide(_ends(100 * low, 100 * high))


def median_interval(cases: Sequence[Sequence[float]]) -> Interval | None:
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
    for weights, extra in _draws(len(cases), len(values)):
        below = weights[:, owners].cumsum(axis=1)
        half, shift = below[:, -1:] / 2, extra[:, None] * max(sizes) / 2
        low = ranked[(below < half - shift).sum(axis=1)]
        lows.append(np.where((shift < half).ravel(), low, -np.inf))
        highs.append(ranked[(below < half + shift).sum(axis=1)])
    return _if_wide(_ends(np.concatenate(lows), np.concatenate(highs)))


def rounded(low: SupportsFloat, high: SupportsFloat) -> Interval:
    """It hides the last bits, which differ between processors."""
    return float(f"{float(low):.9g}"), float(f"{float(high):.9g}")


def _draws(cases: int, width: int) -> Iterator[tuple[Floats, Floats]]:
    """Blocks of samples: the weights of the cases, and of the one more."""
    generator = np.random.default_rng(SEED)
    samples = max(min(SAMPLES, _MOST_CELLS // width), _FEWEST_SAMPLES)
    block = max(1, _BLOCK_CELLS // width)
    for done in range(0, samples, block):
        weights = generator.standard_exponential((min(block, samples - done), cases + 1))
        # A view would keep its whole block in memory.
        yield weights[:, 1:], weights[:, 0].copy()


def _sums(columns: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Each column's weighted sum in each sample, and the weight of the one more case."""
    table, cases = np.array(columns), len(columns[0])
    # einsum, as a matrix product would start a thread on every core.
    blocks = [(np.einsum("kc,sc->ks", table, w), e) for w, e in _draws(cases, cases)]
    return np.hstack([sums for sums, _ in blocks]), np.hstack([extra for _, extra in blocks])


def _ends(low: Floats, high: Floats) -> Interval:
    ends = np.quantile(low, TAIL, method="lower"), np.quantile(high, 1 - TAIL, method="higher")
    return rounded(*ends)


def _if_wide(interval: Interval) -> Interval | None:
    low, high = interval
    return interval if isfinite(low) and isfinite(high) and low < high else None
