"""The exact test of a gate: could luck among repeats explain a drop on these very cases?"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import comb, prod

import numpy as np

from bidbench.stats.intervals import Floats
from bidbench.stats.measures import by_case
from bidbench.stats.rows import Row

Rows = Sequence[Row]
# The test counts ways, so it takes partial credit to the nearest twentieth.
_CREDIT_STEPS = 20
# No smaller chance is given. Totals that are far less likely are left out, to save time.
LEAST_CHANCE = 1e-12
_NEGLIGIBLE = 1e-20


def chance_of_drop(old: Rows, new: Rows) -> float:
    """How often luck alone leaves `new` a total score this low, if no case has changed.

    It deals each case's scores out again in every possible way, so it speaks of these cases only.
    With no partial credit, that is Fisher's exact test with a stratum for each case.
    """
    steps = 1 if all(row.score in (0, 1) for row in (*old, *new)) else _CREDIT_STEPS

    def credits(rows: Rows) -> list[int]:
        return [round(steps * (row.score or 0)) for row in rows]

    parts = [
        _chances_of_totals(tuple(sorted(credits([*before, *after]))), len(after), steps)
        for before, after in by_case(old, new)
    ]
    least, chances = _of_sum(parts) if parts else (0, np.ones(1))
    as_low = float(chances[: max(sum(credits(new)) + 1 - least, 0)].sum())
    return min(max(as_low, LEAST_CHANCE), 1.0)


def can_show_drop(old: Rows, new: Rows, tail: float) -> bool:
    """Whether there are enough attempts for a drop to no score at all to beat luck."""

    def chance(before: Rows, after: Rows) -> float:
        scored = sum(bool(row.score) for row in before)
        return comb(len(before), scored) / comb(len(before) + len(after), scored)

    return prod(chance(*case) for case in by_case(old, new)) <= tail


def _of_sum(parts: Sequence[tuple[float, ...]]) -> tuple[int, Floats]:
    """The least likely-enough total of all the parts, and the chance of each from there up."""
    if len(parts) == 1:
        return 0, np.array(parts[0])
    half = len(parts) // 2
    (first, ours), (second, theirs) = _of_sum(parts[:half]), _of_sum(parts[half:])
    chances = np.convolve(ours, theirs)
    kept = np.flatnonzero(chances > _NEGLIGIBLE)
    return first + second + int(kept[0]), chances[kept[0] : kept[-1] + 1]


@lru_cache(maxsize=1 << 12)
def _chances_of_totals(pool: tuple[int, ...], drawn: int, most: int) -> tuple[float, ...]:
    """The chance of each total, when `drawn` numbers from 0 to `most` are taken from `pool`."""
    ways = Counter({(0, 0): 1})
    for value, copies in Counter(pool).items():
        earlier, ways = ways, Counter()
        for (taken, total), count in earlier.items():
            for more in range(min(copies, drawn - taken) + 1):
                ways[taken + more, total + more * value] += count * comb(copies, more)
    return tuple(ways[drawn, total] / comb(len(pool), drawn) for total in range(drawn * most + 1))
