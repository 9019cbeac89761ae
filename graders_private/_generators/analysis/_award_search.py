"""The cheapest ways to cover every scope with subcontracts, under a floor on DBE credit."""

import math
from dataclasses import dataclass
from functools import cache

from .._paperwork import require

# Prices on a dollar of credit. Each gives a lower bound on the cost still to come.
CREDIT_PRICES = (0.0, 0.06, 0.15, 0.4, 2.0)
# Facts that need a longer search would be too slow for a solver's tools as well.
MAX_STEPS = 6000


@dataclass(frozen=True)
class Offer:
    firm: str
    # One bit for each scope.
    scopes: int
    cost: float
    credit: float
    # The credit, less what this cost adds to the goal.
    surplus: float


@dataclass(frozen=True)
class Award:
    cost: float = 0
    surplus: float = 0
    offers: tuple[Offer, ...] = ()

    def plus(self, offer: Offer) -> "Award":
        return Award(self.cost + offer.cost, self.surplus + offer.surplus, (*self.offers, offer))


def two_cheapest(offers: list[Offer], scopes: int, start: Award, rivals: set[str]) -> list[Award]:
    """Branch and bound. An award needs a surplus of zero or more, and at most one rival."""
    best: list[Award] = []
    steps = 0

    @cache
    def covering_first(left: int) -> list[Offer]:
        return [o for o in offers if o.scopes & left & -left and not o.scopes & ~left]

    @cache
    def relaxed(left: int, price: float) -> float:
        """The least priced cost if a firm could be used twice."""
        costs = (
            o.cost - price * o.surplus + relaxed(left ^ o.scopes, price)
            for o in covering_first(left)
        )
        return min(costs, default=math.inf) if left else 0

    def bound(award: Award, left: int) -> float:
        return award.cost + max(relaxed(left, p) - p * award.surplus for p in CREDIT_PRICES)

    def search(award: Award, left: int, barred: set[str]) -> None:
        nonlocal steps
        steps += 1
        require(steps < MAX_STEPS)
        if not left and award.surplus >= 0:
            best[:] = sorted([*best, award], key=lambda each: each.cost)[:2]
        usable = [o for o in covering_first(left) if o.firm not in barred]
        bounds = [(bound(award.plus(o), left ^ o.scopes), n) for n, o in enumerate(usable)]
        for least, n in sorted(bounds):
            if least < (best[1].cost if len(best) == 2 else math.inf):
                firms = rivals if usable[n].firm in rivals else {usable[n].firm}
                search(award.plus(usable[n]), left ^ usable[n].scopes, barred | firms)

    search(start, scopes, set())
    return best
