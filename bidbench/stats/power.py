"""What a plan can show, and how much more work an undecided comparison needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from statistics import NormalDist

from bidbench.stats import measures
from bidbench.stats.critical import t_quantile
from bidbench.stats.paired import UNSEEN_FLIPS
from bidbench.stats.pairs import Contender, Pair
from bidbench.stats.rows import Row

# A difference counts as shown if this share of runs would show it.
POWER = 0.8
# Fewer say too little of the noise to plan by.
FEWEST_CASES = 6
_MOST_CASES = 100_000
_MOST_REPEATS = 100


@dataclass(frozen=True)
class Noise:
    """The variance of one case's difference in score between two settings."""

    # The part that no repeats remove, and the part that their number divides.
    of_cases: float
    of_repeats: float

    def smallest_difference(self, cases: float, repeats: float, tail: float) -> float:
        if cases < 2:
            return 1
        variance = (self.of_cases + self.of_repeats / repeats) / cases
        end = t_quantile(cases - 1, tail) * sqrt(variance + UNSEEN_FLIPS / cases**2)
        return min(end + NormalDist().inv_cdf(POWER) * sqrt(variance), 1)


# That of the made-up cases in benchmarks/coverage.py, between scores of 70% and 85%.
USUAL_NOISE = Noise(of_cases=0.028, of_repeats=0.21)


@dataclass(frozen=True)
class NextStep:
    """About what would settle a comparison of two settings. Each way is enough by itself."""

    more_cases: int
    more_cases_usd: float | None
    # The repeats to have in all. None if no number of them is known to be enough.
    repeats: int | None
    repeats_usd: float | None


def noise_of(pair: Pair) -> Noise:
    """With one repeat the two parts can't be told apart, and all is put down to the cases."""
    weights = measures.balanced_cases(pair.rows[0])[1]
    cases, repeats = 1 / float((weights**2).sum()), _repeats(pair)
    whole = cases * float((pair.score.estimates[0].influence ** 2).sum())
    within = sum(cases * float((weights**2 * _variances(rows)).sum()) for rows in pair.rows)
    return Noise(max(whole - within, 0), repeats * min(within, whole))


def next_step(
    pair: Pair, tail: float, margin: float, settings: Sequence[Contender]
) -> NextStep | None:
    """To show the difference that was seen, or else that it is under `margin`.

    None if it is settled, turns on lost attempts or has too few cases. `settings` are all that more
    work would run.
    """
    change = pair.score.change(tail)
    if change.ci is None or change.difference is None or change.direction or change.inconclusive:
        return None
    if change.cases < FEWEST_CASES or max(map(abs, change.ci)) <= margin:
        return None
    wanted = max(abs(change.difference), margin - abs(change.difference))
    noise, repeats = noise_of(pair), _repeats(pair)
    worth = 1 / float((measures.balanced_cases(pair.rows[0])[1] ** 2).sum()) / change.cases
    cases = _first(
        change.cases,
        _MOST_CASES,
        lambda n: noise.smallest_difference(worth * n, repeats, tail) <= wanted,
    )
    if cases is None:
        return None
    later = tail * pair.looks / (pair.looks + 1)
    enough = _first(
        ceil(repeats),
        _MOST_REPEATS,
        lambda n: noise.smallest_difference(worth * change.cases, n, later) <= wanted,
    )
    kept = [c.figures for c in settings if not c.figures.dropped]
    more = cases - change.cases
    return NextStep(
        more_cases=more,
        more_cases_usd=_times([s.delivery_cost.usd for s in kept], more / change.cases),
        repeats=enough,
        repeats_usd=_times([s.total_cost.usd for s in kept], enough / repeats - 1)
        if enough
        else None,
    )


def _first(have: int, most: int, is_enough: Callable[[int], bool]) -> int | None:
    """In steps of a twentieth, which is finer than the estimate."""
    while (have := ceil(have * 1.05)) <= most:
        if is_enough(have):
            return have
    return None


def _repeats(pair: Pair) -> float:
    return min(len(rows) / len({row.case for row in rows}) for rows in pair.rows)


def _variances(rows: Sequence[Row]) -> list[float]:
    """What luck among repeats adds to the variance of each case's mean score."""

    def of_total(repeats: Sequence[Row]) -> float:
        mean = measures.total_score(repeats) / len(repeats)
        squares = sum(((row.score or 0) - mean) ** 2 for row in repeats)
        return squares * len(repeats) / max(len(repeats) - 1, 1)

    return [
        sum(map(of_total, measures.grouped(case, lambda row: row.case).values())) / len(case) ** 2
        for case in measures.clusters(rows)
    ]


def _times(costs: Sequence[float | None], factor: float) -> float | None:
    return None if None in costs else round(factor * sum(usd or 0 for usd in costs), 6)
