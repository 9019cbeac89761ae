"""Score, cost, latency and reliability of a set of attempts, whatever their order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import comb, fsum
from typing import TypeVar

import numpy as np

from bidbench.stats.intervals import Floats, Interval, Spending, mean_interval
from bidbench.stats.rows import Row

K = TypeVar("K", str, tuple[str, str])
_USUAL_K = (1, 2, 3, 4, 5, 10, 100)


@dataclass(frozen=True)
class Score:
    # Variants of one case count once.
    cases: int
    # Every attempt that started.
    attempts: int
    accepted: int
    # Running or ungraded. While there are any, there is no score.
    pending: int
    # The mean of the attempts' scores. With no partial credit, the share accepted.
    score: float | None
    # It holds whatever the lost attempts would have scored.
    ci: Interval | None
    # They count as failures, so with any the score is a lower bound.
    lost: int = 0
    # The score if they had all passed.
    at_most: float | None = None


@dataclass(frozen=True)
class Reliability:
    k: int
    # The chance that k repeats of a case are all accepted, and that at least one is.
    pass_hat_k: float
    pass_at_k: float


@dataclass(frozen=True)
class Cost:
    """The part that is known. None if that is nothing."""

    usd: float | None
    # Attempts of which some or all of the cost is unknown.
    unsure: int


def grouped(rows: Iterable[Row], key: Callable[[Row], K]) -> dict[K, list[Row]]:
    groups: defaultdict[K, list[Row]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(sorted(groups.items()))


def started(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if row.outcome or row.running]


def clusters(rows: Iterable[Row]) -> list[list[Row]]:
    return list(grouped(rows, lambda row: row.cluster).values())


def by_case(old: Iterable[Row], new: Iterable[Row]) -> list[tuple[list[Row], list[Row]]]:
    before, after = (grouped(rows, lambda row: row.case) for rows in (old, new))
    return [(before[case], after[case]) for case in before]


def if_lost_passed(rows: Iterable[Row]) -> list[Row]:
    return [replace(row, score=1.0) if row.lost else row for row in rows]


def wins(rows: Iterable[Row]) -> int:
    return sum(row.accepted is True for row in rows)


def total_score(rows: Iterable[Row]) -> float:
    return fsum(row.score or 0 for row in rows)


def mean_score(rows: Sequence[Row]) -> Fraction:
    """A fraction, so that means can be averaged with no rounding."""
    return Fraction(total_score(rows)) / len(rows)


def workflow_weights(rows: Sequence[Row]) -> dict[str, Fraction]:
    """What one attempt weighs when every workflow weighs the same."""
    sizes = Counter(row.workflow for row in rows)
    return {workflow: Fraction(1, size * len(sizes)) for workflow, size in sizes.items()}


def balanced_score(rows: Sequence[Row]) -> Fraction:
    workflows = grouped(rows, lambda row: row.workflow).values()
    return sum(map(mean_score, workflows), Fraction()) / len(workflows)


def balanced_cases(rows: Sequence[Row]) -> tuple[Floats, Floats]:
    """What each case adds to the balanced score, and the most that it could."""
    weights = {workflow: float(weight) for workflow, weight in workflow_weights(rows).items()}
    cases = clusters(rows)
    won = [fsum(weights[row.workflow] * row.score for row in case if row.score) for case in cases]
    return np.array(won), np.array([fsum(weights[row.workflow] for row in c) for c in cases])


def score_of(scheduled: Iterable[Row], balanced: bool = False) -> Score:
    """The mean score of the attempts that started: of them all, or of each workflow alike."""
    rows = started(scheduled)
    cases, pending = clusters(rows), sum(row.accepted is None for row in rows)
    counts = len(cases), len(rows), wins(rows), pending
    lost = sum(row.lost for row in rows)
    if pending or not rows:
        return Score(*counts, None, None, lost)
    ways = [rows, if_lost_passed(rows)] if lost else [rows]
    found = [_with_interval(way, balanced) for way in ways]
    (score, (low, _)), (at_most, (_, high)) = found[0], found[-1]
    return Score(*counts, score, (low, high), lost, at_most)


def _with_interval(rows: Sequence[Row], balanced: bool) -> tuple[float, Interval]:
    if balanced:
        return float(balanced_score(rows)), mean_interval(*balanced_cases(rows))
    cases = clusters(rows)
    totals = np.array([total_score(case) for case in cases])
    sizes = np.array([len(case) for case in cases], dtype=float)
    return float(mean_score(rows)), mean_interval(totals, sizes)


def spending(rows: Sequence[Row]) -> Spending:
    cases = clusters(rows)
    return Spending(
        usd=np.array([fsum(row.cost_usd or 0 for row in case) for case in cases]),
        accepted=np.array([wins(case) for case in cases], dtype=float),
        attempts=np.array([len(case) for case in cases], dtype=float),
    )


def total_cost(costs: Iterable[tuple[float | None, bool | None]]) -> Cost:
    """From each attempt's cost, and whether that is a lower bound."""
    parts = list(costs)
    unsure = sum(usd is None or bool(partial) for usd, partial in parts)
    known = fsum(usd or 0 for usd, _ in parts)
    return Cost(known if known or (parts and not unsure) else None, unsure)


def uncached_cost(rows: Iterable[Row]) -> Cost:
    return total_cost((row.cost_usd, row.cost_is_lower_bound) for row in rows)


def per_100_accepted(cost: Cost, accepted: int) -> float | None:
    return round(100 * cost.usd / accepted, 12) if accepted and cost.usd is not None else None


def latencies(rows: Iterable[Row]) -> list[float]:
    return sorted(row.elapsed_s for row in rows if row.accepted and row.elapsed_s is not None)


def reliability(rows: Sequence[Row]) -> list[Reliability]:
    """Unbiased estimates, weighted like the score, for k up to the fewest repeats of any case."""
    weights = workflow_weights(rows)
    cases = grouped(rows, lambda row: row.case).values()
    kinds = Counter((case[0].workflow, len(case), wins(case)) for case in cases)

    def chance(k: int, of: Callable[[int, int], int]) -> Fraction:
        parts = (
            count * n * weights[workflow] * Fraction(comb(of(n, won), k), comb(n, k))
            for (workflow, n, won), count in kinds.items()
        )
        return sum(parts, Fraction())

    most = min(map(len, cases), default=0)
    return [
        Reliability(k, float(chance(k, lambda _, won: won)), float(1 - chance(k, int.__sub__)))
        for k in sorted({*_USUAL_K, most})
        if 0 < k <= most
    ]


def flaky_cases(rows: Iterable[Row]) -> list[str]:
    cases = grouped(rows, lambda row: row.case)
    return [id for id, case in cases.items() if {True, False} <= {row.accepted for row in case}]
