"""How far apart bids lie, fitted to the figures in docs/cases.md.

Only exactly rounded arithmetic is used, so a seed gives the same bids everywhere.
"""

import random


def bid_levels(rng: random.Random, count: int) -> list[float]:
    """Each bidder's prices against the lowest's. Most are near it, and a few are far above."""
    levels = []
    for _ in range(count):
        caution = (rng.random() + rng.random()) / 2
        levels.append(1 + 0.65 * caution * caution)
    return [level / min(levels) for level in levels]


def spread(rng: random.Random, typical: float) -> float:
    """A factor that is as often above 1 as below, and mostly within `typical` times of it."""
    bell = 2 * (rng.random() + rng.random() + rng.random()) - 3
    factor = 1 + (typical - 1) * abs(bell) * (1 + abs(bell)) / 2
    return factor if bell > 0 else 1 / factor
