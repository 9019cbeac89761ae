"""Differences between two settings, on the delivery cases that both attempted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import comb, prod
from statistics import median

import numpy as np

from bidbench.stats import intervals, measures
from bidbench.stats.intervals import Interval
from bidbench.stats.measures import clusters, grouped, latencies, mean_score, wins
from bidbench.stats.rows import Row

Rows = Sequence[Row]
# The exact test counts ways, so it takes partial credit to the nearest twentieth.
_CREDIT_STEPS = 20


@dataclass(frozen=True)
class Change:
    """Candidate minus baseline."""

    # How many it rests on, with the variants of a case as one.
    cases: int = 0
    difference: float | None = None
    ci: Interval | None = None

    @property
    def direction(self) -> int:
        """1 or -1 if the interval shows a rise or a fall, and otherwise 0."""
        return 0 if self.ci is None else (self.ci[0] > 0) - (self.ci[1] < 0)


def on_shared_cases(old: Rows, new: Rows) -> tuple[list[Row], list[Row]]:
    """Nothing, while either has an attempt without a verdict."""
    old, new = (measures.started(r for r in rows if r.kind == "delivery") for rows in (old, new))
    if any(row.accepted is None for row in (*old, *new)):
        return [], []
    shared = {row.case for row in old} & {row.case for row in new}
    return [r for r in old if r.case in shared], [r for r in new if r.case in shared]


def score_change(old: Rows, new: Rows, tail: float) -> Change:
    if not old:
        return Change()
    (old_won, old_most), (new_won, new_most) = map(measures.balanced_cases, (old, new))
    # The weights differ only in an unfinished run.
    weights = (old_most + new_most) / 2
    gains = weights * (new_won / new_most - old_won / old_most)
    return Change(
        len(gains),
        round(float(gains.sum()), 12) + 0.0,
        intervals.mean_interval(gains, weights, -1, tail),
    )


def cost_change(old: Rows, new: Rows, tail: float) -> Change:
    """Two lower bounds bound no difference, so only cases of wholly known cost count."""
    unsure = {row.cluster for row in (*old, *new) if measures.uncached_cost([row]).unsure}
    old, new = ([row for row in rows if row.cluster not in unsure] for rows in (old, new))
    costs = [measures.uncached_cost(rows) for rows in (old, new)]
    before, after = map(measures.per_100_accepted, costs, (wins(old), wins(new)))
    if before is None or after is None:
        return Change()
    interval = intervals.cost_change_interval(measures.spending(old), measures.spending(new), tail)
    return Change(len(clusters(old)), round(after - before, 12), interval)


def latency_change(old: Rows, new: Rows, tail: float) -> Change:
    """The median over cases of the change in a case's median, where both had one accepted."""
    times = zip(map(latencies, clusters(old)), map(latencies, clusters(new)), strict=True)
    changes = [round(median(b) - median(a), 6) for a, b in times if a and b]
    if not changes:
        return Change()
    interval = intervals.median_interval([[change] for change in changes], tail)
    return Change(len(changes), median(changes), interval)


def chance_of_drop(old: Rows, new: Rows) -> float:
    """How often luck alone leaves `new` a total score this low, if no case has changed.

    It deals each case's scores out again in every possible way, so it speaks of these cases only.
    With no partial credit, that is Fisher's exact test with a stratum for each case.
    """
    steps = 1 if all(row.score in (0, 1) for row in (*old, *new)) else _CREDIT_STEPS

    def credits(rows: Rows) -> list[int]:
        return [round(steps * (row.score or 0)) for row in rows]

    chances = np.ones(1)
    for before, after in _by_case(old, new):
        pool = tuple(sorted(credits([*before, *after])))
        chances = np.convolve(chances, _chances_of_totals(pool, len(after), steps))
    return min(1.0, float(chances[: sum(credits(new)) + 1].sum()))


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


def can_show_drop(old: Rows, new: Rows, tail: float) -> bool:
    """Whether there are enough attempts for a drop to no score at all to beat luck."""

    def chance(before: Rows, after: Rows) -> float:
        scored = sum(bool(row.score) for row in before)
        return comb(len(before), scored) / comb(len(before) + len(after), scored)

    return prod(chance(*case) for case in _by_case(old, new)) <= tail


def moved_cases(old: Rows, new: Rows) -> tuple[list[str], list[str]]:
    """The cases with a higher mean score, and those with a lower one."""
    gains = {a[0].case: round(mean_score(b) - mean_score(a), 12) for a, b in _by_case(old, new)}
    return [c for c, gain in gains.items() if gain > 0], [c for c, g in gains.items() if g < 0]


def _by_case(old: Rows, new: Rows) -> list[tuple[list[Row], list[Row]]]:
    before, after = (grouped(rows, lambda row: row.case) for rows in (old, new))
    return [(before[case], after[case]) for case in before]
