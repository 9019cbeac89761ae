"""The cheapest award under ties and capacity, and what each firm is worth to it."""

import random
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from bidbench.authoring.draft import Draft

from .._common import agency, csv_text, firms, redraw, short_name
from ._case import hard_case

PROMPT = """What is the least that the Department can pay for all the contracts of this letting? And
by how much would that least total rise if one firm withdrew all its bids, for each of {names} in
turn? Answer with one JSON object with the keys total (dollars) and rise (an object of each of those
firms, named as here, to dollars). The figures must be exact."""

RULES = """{agency}: Award of the Annual Resurfacing Letting

1. Every contract is awarded whole to one firm that bid on it. The Department makes the set of
awards that costs it least in all.

2. A firm's awards may not pass its capacity, which is measured {measure}.

3. A firm that gets any award is also paid its mobilization, once.

4. A tie is an offer to take a discount off if the firm gets every contract in the tie. {ties}"""

# By level: firms, and the width of the stretch of contracts on which one firm may bid.
_SIZES = ((7, 5), (18, 8), (34, 11), (44, 13), (48, 14))
_ASKED = 5


@dataclass(frozen=True)
class Firm:
    # Contracts are numbered along a corridor here, and shuffled in the documents.
    start: int
    bids: dict[int, int]
    capacity: int
    mobilization: int
    ties: list[tuple[tuple[int, ...], int]]


@dataclass(frozen=True)
class Letting:
    firms: list[Firm]
    contracts: int
    width: int
    counts_contracts: bool
    ties_add_up: bool


def generate(rng: random.Random, level: int) -> Draft:
    def attempt(rng: random.Random) -> tuple[Letting, float, dict[int, float]]:
        letting = draw(rng, *_SIZES[level - 1])
        offers = [offers_of(letting, firm) for firm in letting.firms]
        total, rises = least_total(letting, offers), dict[int, float]()
        for n in rng.sample(range(len(offers)), len(offers)) if total < np.inf else ():
            rise = least_total(letting, [*offers[:n], {0: 0}, *offers[n + 1 :]]) - total
            if 0 < rise < np.inf:
                rises[n] = rise
            if len(rises) == min(_ASKED, level + 1):
                return letting, total, rises
        return letting, total, {}

    letting, total, rises = redraw(rng, attempt, lambda found: bool(found[2]))
    names = [short_name(name) for name in firms(rng, len(letting.firms))]
    rise = {names[n]: int(value) for n, value in rises.items()}
    lowest = sum(
        min(f.bids[c] for f in letting.firms if c in f.bids) for c in range(letting.contracts)
    )
    return hard_case(
        __file__,
        level,
        PROMPT.format(names=", ".join(rise)),
        _documents(rng, letting, names) | {"withdrawals.csv": csv_text(["firm"], zip(rise))},
        title="The cheapest award under ties, with and without each firm",
        tags=["optimisation"],
        expected={"total": int(total), "rise": rise},
        rules={"closed": ["rise"]},
        wrong={"gives each contract to its low bidder": {"total": lowest, "rise": rise}},
    )


def draw(rng: random.Random, count: int, width: int) -> Letting:
    starts = [max(0, min(n * 3 // 2 - 2, count * 3 // 2 - 6)) for n in range(count)]
    contracts = starts[-1] + width
    sizes = [rng.randint(400, 1100) for _ in range(contracts)]
    chosen = [set(rng.sample(range(s, s + width), min(7, width - 1))) for s in starts]
    for contract in range(contracts):
        near = [own for own, s in zip(chosen, starts, strict=True) if s <= contract < s + width]
        if sum(contract in own for own in near) < 2:
            for own in rng.sample(near, min(2, len(near))):
                own.add(contract)
    counts_contracts = rng.random() < 0.5

    def firm(start: int, own: list[int]) -> Firm:
        bids = {c: sizes[c] * rng.randint(9300, 11_200) // 1000 * 100 for c in own}
        groups = dict.fromkeys(tuple(sorted(rng.sample(own, rng.choice((2, 3))))) for _ in range(4))
        ties = [(g, sum(bids[c] for c in g) * rng.randint(25, 70) // 100_000 * 100) for g in groups]
        capacity = rng.choice((3, 3, 4)) if counts_contracts else rng.randint(22, 30) * 100_000
        return Firm(start, bids, capacity, rng.randint(90, 190) * 1000, ties)

    made = [firm(start, sorted(own)) for start, own in zip(starts, chosen, strict=True)]
    return Letting(made, contracts, width, counts_contracts, rng.random() < 0.5)


def offers_of(letting: Letting, firm: Firm) -> dict[int, int]:
    """The price of each set of contracts that the firm can take, as bits from its first."""
    offers = {0: 0}
    for size in range(1, len(firm.bids) + 1):
        for group in combinations(firm.bids, size):
            price = sum(firm.bids[c] for c in group)
            if (size if letting.counts_contracts else price) <= firm.capacity:
                earned = [off for tie, off in firm.ties if set(tie) <= set(group)]
                price -= sum(earned) if letting.ties_add_up else max(earned, default=0)
                offers[sum(1 << c - firm.start for c in group)] = price + firm.mobilization
    return offers


def least_total(letting: Letting, offers: list[dict[int, int]]) -> float:
    """Goes along the corridor, with the least cost for each set of contracts given nearby."""
    sets = np.arange(1 << letting.width)
    cost, start = np.where(sets == 0, 0, np.inf), 0
    for firm, own in zip(letting.firms, offers, strict=True):
        for _ in range(firm.start - start):
            cost = np.concatenate([cost[1::2], np.full(len(sets) // 2, np.inf)])
        start, reached, after = firm.start, np.flatnonzero(cost < np.inf), cost.copy()
        for group, price in own.items():
            free = reached[reached & group == 0]
            after[free | group] = np.minimum(after[free | group], cost[free] + price)
        cost = after
    return float(cost[-1])


def _documents(rng: random.Random, letting: Letting, names: list[str]) -> dict[str, str]:
    ids = [f"C{n}" for n in rng.sample(range(101, 101 + letting.contracts), letting.contracts)]
    named = sorted(zip(names, letting.firms, strict=True), key=lambda pair: pair[0])
    bids = sorted((ids[c], name, price) for name, f in named for c, price in f.bids.items())
    ties = [(n, " ".join(sorted(ids[c] for c in g)), off) for n, f in named for g, off in f.ties]
    return {
        "rules.txt": RULES.format(
            agency=agency(rng),
            measure="as a number of contracts"
            if letting.counts_contracts
            else "in dollars bid, before discounts and mobilization",
            ties="Every discount that is earned applies, even if ties overlap."
            if letting.ties_add_up
            else "Of the discounts that a firm earns, only the largest applies.",
        ),
        "firms.csv": csv_text(
            ("firm", "capacity", "mobilization"),
            [(n, f.capacity, f.mobilization) for n, f in named],
        ),
        "bids.csv": csv_text(("contract", "firm", "amount"), bids),
        "ties.csv": csv_text(("firm", "contracts", "discount"), ties),
    }
