"""The rule of --stop-early. The controller and the audit both apply it.

Stored runs are held to it, so a change to what it decides is a change of format.
"""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import ceil, comb

from bidbench.ledger.folder import RunFolder
from bidbench.ledger.manifest import StopRule
from bidbench.stats import comparisons
from bidbench.stats.intervals import TAIL
from bidbench.stats.measures import grouped
from bidbench.stats.paired import Change
from bidbench.stats.rows import Row

_FIRST_ROUND = 20
_GROWTH = 1.35
# A setting that trails by less may be the one to recommend, as it may be cheaper.
_MARGIN = 0.03
# Each review sees mostly what the one before it saw, so it adds less than a whole chance to err.
_CHANCE_PER_REVIEW = 0.4
# The share of the chance to err that is kept for the report at the end.
_KEPT_FOR_THE_END = 0.25


def rule_for(blocks: int, settings: int) -> StopRule:
    """`blocks` is the cases times the repeats."""
    rounds, size = [], _FIRST_ROUND
    while settings > 1 and size * _GROWTH <= blocks:
        rounds.append(size)
        size = ceil(size * _GROWTH)
    chances = 1 + _CHANCE_PER_REVIEW * (len(rounds) - 1) if rounds else 1
    return StopRule(
        rounds=tuple(rounds),
        review_tail=round(TAIL * (1 - _KEPT_FOR_THE_END) / chances, 6),
        final_tail=round(TAIL * _KEPT_FOR_THE_END, 6) if rounds else TAIL,
        margin=_MARGIN,
    )


def beaten(
    rule: StopRule, settings: Sequence[str], change: Callable[[str, str, float], Change]
) -> dict[str, str]:
    """Each of the settings left that is clearly beaten, and the one that is furthest ahead of it.

    `change` takes a baseline, a candidate and a tail. The bar falls as the settings get fewer.
    """
    tail = _for_each_pair(rule.review_tail, len(settings))
    leads = []
    for one, other in combinations(settings, 2):
        found = change(one, other, tail)
        if found.direction and (gap := abs(found.difference or 0)) > rule.margin:
            leads.append((gap, one, other) if found.direction > 0 else (gap, other, one))
    return {loser: winner for _, loser, winner in sorted(leads)}


def beaten_in(rule: StopRule, settings: Sequence[str], rows: Sequence[Row]) -> dict[str, str]:
    """No setting is beaten if its lost attempts, or those of the other, could overturn that."""
    own = grouped(rows, lambda row: row.setting)

    def change(baseline: str, candidate: str, tail: float) -> Change:
        shared = comparisons.on_shared_cases(own.get(baseline, ()), own.get(candidate, ()))
        return comparisons.in_score(*shared).change(tail)

    return beaten(rule, settings, change)


def tail_at_end(rule: StopRule, settings: int, dropped: bool) -> float:
    """For a report's intervals of a setting that was one of so many when it ended."""
    return _for_each_pair(rule.review_tail if dropped else rule.final_tail, settings)


def rule_tails(run: RunFolder) -> dict[str, float]:
    """By setting, for those that the rule could drop."""
    rule, schedule = run.manifest.stop_early, run.schedule
    if rule is None or not rule.rounds:
        return {}
    left = schedule.contending
    kept = dict.fromkeys(left, tail_at_end(rule, len(left), dropped=False))
    return kept | {
        name: tail_at_end(rule, drop.among, dropped=True) for name, drop in schedule.dropped.items()
    }


def _for_each_pair(tail: float, settings: int) -> float:
    return tail / max(comb(settings, 2), 1)
