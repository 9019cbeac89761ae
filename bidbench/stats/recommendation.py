"""Which setting to use: the cheapest of those whose score is within a margin of the best."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from bidbench.stats.figures import Figures
from bidbench.stats.paired import Change
from bidbench.stats.pairs import Contender, Pair, together
from bidbench.stats.power import NextStep, next_step

MARGIN = 0.03
# A cost with more of its attempts unknown than this is too far from the truth to rank by.
MOST_UNSURE_SHARE = 0.1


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
    could_be_worse_by: float
    # The settings that `best` is not shown to be ahead of.
    close_to_best: list[str]
    # The settings within the margin whose cost can't be ranked, if there is a choice to make.
    cost_unknown: list[str]
    # The settings whose lost attempts could change the choice.
    undecided_by_lost: list[str]
    # None if there is nothing to settle, or no plan of a sane size would.
    next_step: NextStep | None


class _Standing(NamedTuple):
    score: float
    cost: float


def recommend(contenders: Sequence[Contender], margin: float = MARGIN) -> Recommendation | None:
    """None unless two settings have finished with a score, and one of them is above zero."""
    scored = [
        c
        for c in contenders
        if c.figures.progress.complete and c.figures.delivery_score is not None
    ]
    if len(scored) < 2 or not any(c.figures.delivery_score for c in scored):
        return None
    standings = _standings(scored)
    order = sorted(range(len(scored)), key=lambda n: (-standings[n].score, standings[n].cost))
    ranked, standings = [scored[n] for n in order], [standings[n] for n in order]
    choice, within = _choice(standings, margin), _within(standings, margin)
    undecided = [
        c.figures.label
        for n, c in enumerate(ranked)
        if _choice([*standings[:n], _at_best(c, standings[n]), *standings[n + 1 :]], margin)
        != choice
    ]
    chosen = ranked[0 if undecided else choice]
    pairs, leads, shared = _against_the_rest(chosen, ranked)
    best_leads = leads if chosen is ranked[0] else _against_the_rest(ranked[0], ranked)[1]
    behind = zip(ranked[1:], best_leads, strict=True)
    close = {c.figures.label for c, lead in behind if lead.direction <= 0}
    return Recommendation(
        setting=None if undecided else chosen.figures,
        best=ranked[0].figures,
        runner_up=pairs[0].baseline.figures,
        margin=margin,
        lead=leads[0],
        real=bool(leads[0].direction),
        could_be_worse_by=max([0.0, *(-lead.ci[0] for lead in leads if lead.ci)]),
        close_to_best=[c.figures.label for c in scored if c.figures.label in close],
        cost_unknown=[
            ranked[n].figures.label for n in within if within[1:] and standings[n].cost == inf
        ],
        undecided_by_lost=undecided,
        next_step=None if undecided else next_step(pairs[0], pairs[0].tail(shared), margin, scored),
    )


def rankable_cost(figures: Figures) -> float | None:
    sure = figures.delivery_cost.unsure <= MOST_UNSURE_SHARE * figures.delivery.attempts
    return figures.cost_per_100_accepted_usd if sure else None


def _standings(contenders: Sequence[Contender]) -> list[_Standing]:
    top = max(contenders, key=lambda c: (not c.figures.dropped, c.figures.delivery_score))

    def standing(c: Contender) -> _Standing:
        score, cost = c.figures.delivery_score or 0, rankable_cost(c.figures)
        if c.figures.dropped:
            # It saw other cases than the rest, so it is placed by how far it trailed on those.
            behind = Pair(top, c).score.change().difference or 0
            score = (top.figures.delivery_score or 0) + behind
        return _Standing(score, inf if cost is None else cost)

    return list(map(standing, contenders))


def _at_best(contender: Contender, standing: _Standing) -> _Standing:
    """If its lost attempts had passed, and cost nothing more."""
    figures, part = contender.figures, contender.figures.delivery
    if not part.lost:
        return standing
    gain, usd = (part.at_most or 0) - (part.score or 0), figures.delivery_cost.usd
    cost = inf if usd is None else 100 * usd / (part.accepted + part.lost)
    return _Standing(standing.score + gain, cost)


def _within(standings: Sequence[_Standing], margin: float) -> list[int]:
    best = max(standing.score for standing in standings)
    return [n for n, s in enumerate(standings) if round(best - s.score, 12) <= margin]


def _choice(standings: Sequence[_Standing], margin: float) -> int:
    return min(_within(standings, margin), key=lambda n: (standings[n].cost, -standings[n].score))


def _against_the_rest(
    one: Contender, ranked: Sequence[Contender]
) -> tuple[list[Pair], list[Change], float]:
    pairs = [Pair(other, one) for other in ranked if other is not one]
    return pairs, *together(pairs, [pair.score for pair in pairs])
