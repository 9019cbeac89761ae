"""Differences between two settings, on the delivery cases that both attempted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from statistics import median

import numpy as np

from bidbench.stats import measures, paired
from bidbench.stats.critical import shared_tail
from bidbench.stats.intervals import TAIL
from bidbench.stats.measures import by_case, clusters, if_lost_passed, latencies, total_score
from bidbench.stats.paired import Change, Estimate
from bidbench.stats.rows import Row

Rows = Sequence[Row]


@dataclass(frozen=True)
class Difference:
    """A measure's difference, before the level of its interval is chosen."""

    # The cases that it rests on, in the order of each estimate's arrays.
    cases: Sequence[str] = ()
    # With lost attempts as failures, and then with those of either side or both as passes.
    estimates: Sequence[Estimate] = ()

    def change(self, tail: float = TAIL) -> Change:
        ways = [estimate.change(tail) for estimate in self.estimates] or [Change()]
        ends = [end for way in ways for end in way.ci or ()]
        return replace(
            ways[0],
            ci=(min(ends), max(ends)) if ends else None,
            inconclusive=len({way.direction for way in ways}) > 1,
        )


def on_shared_cases(old: Rows, new: Rows) -> tuple[list[Row], list[Row]]:
    """Nothing, while either has an attempt without a verdict."""
    old, new = (measures.started(r for r in rows if r.kind == "delivery") for rows in (old, new))
    if any(row.accepted is None for row in (*old, *new)):
        return [], []
    shared = {row.case for row in old} & {row.case for row in new}
    return [r for r in old if r.case in shared], [r for r in new if r.case in shared]


def in_score(old: Rows, new: Rows) -> Difference:
    if not old:
        return Difference()
    sides = [[measures.balanced_cases(way) for way in _ways_of_lost(rows)] for rows in (old, new)]
    scores = np.array([row.score for row in (*old, *new)])
    # The weights differ only in an unfinished run.
    estimates = [
        paired.score_estimate(new_won / new_most - old_won / old_most, old_most + new_most, scores)
        for (old_won, old_most), (new_won, new_most) in product(*sides)
    ]
    return Difference(_names(old), estimates)


def in_cost(old: Rows, new: Rows) -> Difference:
    """Two lower bounds bound no difference, so only cases of wholly known cost and passes count."""
    unsure = {
        row.cluster
        for row in (*old, *new)
        if row.lost or row.cost_usd is None or row.cost_is_lower_bound
    }
    old, new = ([row for row in rows if row.cluster not in unsure] for rows in (old, new))
    sides = measures.spending(old), measures.spending(new)
    if not all(side.accepted.any() for side in sides):
        return Difference()
    return Difference(_names(old), [paired.cost_estimate(*sides)])


def in_latency(old: Rows, new: Rows) -> Difference:
    """The median over cases of the change in a case's median, where both had one accepted."""
    changes = {
        name: round(median(after) - median(before), 6)
        for name, before, after in zip(
            _names(old), map(latencies, clusters(old)), map(latencies, clusters(new)), strict=True
        )
        if before and after
    }
    if not changes:
        return Difference()
    return Difference(list(changes), [paired.median_estimate(np.array(list(changes.values())))])


def tail_for_all(differences: Sequence[Difference]) -> float:
    """At which the intervals of them all hold together."""
    known = [difference for difference in differences if difference.estimates]
    places = {case: n for n, case in enumerate(sorted({c for d in known for c in d.cases}))}
    influences = np.zeros((len(known), len(places)))
    for row, difference in zip(influences, known, strict=True):
        row[[places[case] for case in difference.cases]] = difference.estimates[0].influence
    return shared_tail(influences)


def worse_cases(old: Rows, new: Rows) -> list[str]:
    """Those with a lower mean score in `new`, whatever its lost attempts would have scored."""
    return [
        before[0].case
        for before, after in by_case(old, if_lost_passed(new))
        if round(total_score(after) / len(after) - total_score(before) / len(before), 12) < 0
    ]


def _ways_of_lost(rows: Rows) -> list[Rows]:
    return [rows, if_lost_passed(rows)] if any(row.lost for row in rows) else [rows]


def _names(rows: Rows) -> list[str]:
    return sorted({row.cluster for row in rows})
