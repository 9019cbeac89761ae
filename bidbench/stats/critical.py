"""How far out an interval's ends lie: Student's t, and the level that many intervals share."""

from functools import lru_cache
from math import pi, sqrt, tan
from statistics import NormalDist

import numpy as np

from bidbench.stats.intervals import SEED, TAIL, Floats

# From 1 down to 0, closest together far out in the tail.
_EDGES = 1 - np.linspace(0, 1, 2_000) ** 2
_DRAWS = 20_000


@lru_cache(maxsize=1 << 12)
def t_quantile(freedom: float, tail: float) -> float:
    """What Student's t passes with the chance `tail`, for one degree of freedom or more."""
    # With t = sqrt(freedom) * tan(angle), the angle's density is a power of its cosine.
    edges = min(pi / 2, 8 / sqrt(freedom)) * _EDGES
    slices = -np.diff(edges) * np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1)
    beyond = np.append(0, slices.cumsum())
    return sqrt(freedom) * tan(np.interp(2 * tail * beyond[-1], beyond, edges))


def shared_tail(influences: Floats) -> float:
    """The tail at which the intervals of several estimates all hold together 95 times in 100.

    `influences` has a row for each estimate, with each case's part in its error. Estimates that
    share a setting err together, so this asks less of each than Bonferroni's rule. It is max-T.
    """
    estimates = len(influences)
    if estimates < 2:
        return TAIL
    products = np.einsum("ac,bc->ab", influences, influences)
    sizes = np.sqrt(products.diagonal()).clip(min=1e-100)
    correlations = products / np.outer(sizes, sizes)
    np.fill_diagonal(correlations, 1)
    # Unlike eigenvectors, this factor is the same on every machine.
    factor = np.linalg.cholesky(correlations + 1e-8 * np.eye(estimates))
    errors = np.einsum("ab,bs->as", factor, _normal_draws(estimates))
    largest = float(np.quantile(np.abs(errors).max(axis=0), 1 - 2 * TAIL))
    return min(max(float(f"{NormalDist().cdf(-largest):.3g}"), TAIL / estimates), TAIL)


@lru_cache(maxsize=1)
def _normal_draws(estimates: int) -> Floats:
    return np.random.default_rng(SEED).standard_normal((estimates, _DRAWS))
