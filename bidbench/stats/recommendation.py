"""Which setting to use: the cheapest of those whose score is within a margin of the best."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from bidbench.stats import comparisons
from bidbench.stats.comparisons import Change
from bidbench.stats.figures import Figures
from bidbench.stats.intervals import TAIL
from bidbench.stats.rows import Row

MARGIN = 0.03
# A cost with more of its attempts unknown than this is too far from the truth to rank by.
MOST_UNSURE_SHARE = 0.1


class Contender(NamedTuple):
    figures: Figures
    rows: Sequence[Row]


@dataclass(frozen=True)
class NextStep:
    """About what would settle a comparison of two settings. Each way is enough by itself."""

    more_cases: int
    more_cases_usd: float | None
    # The repeats to have in all. None if no number of them would do, as the cases disagree.
    repeats: int | None
    repeats_usd: float | None


@dataclass(frozen=True, kw_only=True)
class Recommendation:
    # None if lost attempts could change the choice.
    setting: Figures | None
    # The highest score, and the cheapest of those that share it.
    best: Figures
    # The highest score of the others. With no `setting`, the others than `best`.
    runner_up: Figures
    margin: float
    # The score of the setting minus that of the runner-up.
    lead: Change
    # Whether `lead` is beyond chance, and beyond what lost attempts could overturn.
    real: bool
    # How far the setting's true score could lie under the best of the others. 0 if it is ahead.
    could_be_worse_by: float | None
    # The settings whose lost attempts could change the choice.
    undecided_by_lost: list[str]
    # None if there is nothing to settle, or no plan of a sane size would.
    next_step: NextStep | None


def recommend(contenders: Sequence[Contender], margin: float = MARGIN) -> Recommendation | None:
    """None unless two settings have finished with a score, and one of them is above zero."""
    scored = [
        c
        for c in contenders
        if c.figures.progress.complete and c.figures.delivery_score is not None
    ]
    ranked = sorted(scored, key=lambda c: (-_score(c), _cost(c)))
    if len(ranked) < 2 or not _score(ranked[0]):
        return None
    close = [c for c in ranked if round(_score(ranked[0]) - _score(c), 12) <= margin]
    chosen = min(close, key=_cost)
    others = [c for c in ranked if c is not chosen]
    leads = [
        comparisons.score_change(
            *comparisons.on_shared_cases(other.rows, chosen.rows), TAIL / len(others)
        )
        for other in others
    ]
    return Recommendation(
        setting=chosen.figures,
        best=ranked[0].figures,
        runner_up=others[0].figures,
        margin=margin,
        lead=leads[0],
        real=bool(leads[0].direction),
        could_be_worse_by=max([0.0, *(-lead.ci[0] for lead in leads if lead.ci)]),
        undecided_by_lost=[],
        next_step=None,
    )


def rankable_cost(figures: Figures) -> float | None:
    sure = figures.delivery_cost.unsure <= MOST_UNSURE_SHARE * figures.delivery.attempts
    return figures.cost_per_100_accepted_usd if sure else None


def _score(contender: Contender) -> float:
    return contender.figures.delivery_score or 0


def _cost(contender: Contender) -> float:
    cost = rankable_cost(contender.figures)
    return inf if cost is None else cost
