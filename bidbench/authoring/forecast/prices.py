"""A price batch: what will the low bidder charge for a coming contract's largest items?"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bidbench.authoring.forecast.history import MAX_ITEM_PRICES, History
from bidbench.authoring.forecast.market import Contract, Item, PricedLine, ScopeLine
from bidbench.authoring.forecast.sources import (
    CONTRACT_HEADER,
    CONTRACT_NOTES,
    Sources,
    describe,
    figure,
    month,
    table,
)
from bidbench.grading.graders.forecast import PricedItem, PriceOutcomes

# How many past prices an item needs. Only thin data falls back to the later figures.
MIN_PAST_PRICES = (10, 3, 1)
LINES_PER_CONTRACT = 4

PROMPT = """\
We are checking our estimates for the coming lettings. For every row in the list of lines, \
forecast the unit price in dollars that the contract's low bidder will bid. The sources hold what \
was known on {cutoff}. The score is the weighted absolute percentage error: the sum of quantity x \
|forecast - actual price| over the sum of quantity x actual price. Lower is better.

Answer with {{"forecasts": [{{"id": "<the line's id>", "unit_price": <a positive number>}}, \
...]}}, listing each of the {count} lines exactly once."""

NOTES = f"""\
lines      The lines to forecast: some of each coming contract's largest.
items      What each item (I) is, and its unit.
contracts  The coming contracts.
history    Low bidders' past unit prices in dollars, from all counties. An item with more than \
{MAX_ITEM_PRICES}
           has {MAX_ITEM_PRICES} of them, spread evenly from the cheapest to the dearest.

{CONTRACT_NOTES}"""


class PriceTarget(NamedTuple):
    """A coming contract, and its lines whose items have a past."""

    contract: Contract
    lines: Sequence[PricedLine]


def targets(history: History, contracts: Sequence[Contract], enough: int) -> list[PriceTarget]:
    """Those of the strictest rule in MIN_PAST_PRICES that leaves `enough` contracts."""
    for least in MIN_PAST_PRICES:
        items = {item for item, seen in history.prices.items() if len(seen) >= least}
        every = (
            PriceTarget(c, [line for line in c.low_bid if line.item in items]) for c in contracts
        )
        found = [target for target in every if target.lines]
        if len(found) >= enough:
            break
    return found


def largest(history: History, target: PriceTarget) -> PriceTarget:
    """One line for each item. They are chosen at past prices, so the choice gives nothing away."""
    lines = sorted(
        target.lines, key=lambda line: -history.value(ScopeLine(line.item, line.quantity))
    )
    by_item: dict[Item, PricedLine] = {}
    for line in lines:
        by_item.setdefault(line.item, line)
    return PriceTarget(target.contract, list(by_item.values())[:LINES_PER_CONTRACT])


def outcomes(history: History, batch: Sequence[PriceTarget]) -> PriceOutcomes:
    return PriceOutcomes(
        forecasts=tuple(
            PricedItem(id=id, unit_price=price, quantity=quantity, baseline=history.medians[item])
            for id, _, (item, quantity, price) in _numbered(batch)
        )
    )


def sources(history: History, batch: Sequence[PriceTarget]) -> Sources:
    items = sorted({line.item for target in batch for line in target.lines})
    codes = {item: f"I{n}" for n, item in enumerate(items, 1)}
    lines = (
        [id, c.id, codes[line.item], figure(line.quantity)] for id, c, line in _numbered(batch)
    )
    past = (
        [codes[item], c.id, month(c), c.county, len(c.bidders), figure(quantity), figure(price)]
        for item in items
        for c, quantity, price in history.prices[item]
    )
    header = ("item", "contract", "month", "county", "bids", "quantity", "unit_price")
    return (
        {"notes": ("notes.txt", NOTES)}
        | table("lines", ("id", "contract", "item", "quantity"), lines)
        | table("items", ("item", "description", "unit"), ([codes[i], *i] for i in items))
        | table("contracts", CONTRACT_HEADER, (describe(history, t.contract) for t in batch))
        | table("history", header, past)
    )


def _numbered(batch: Sequence[PriceTarget]) -> Iterable[tuple[str, Contract, PricedLine]]:
    pairs = ((target.contract, line) for target in batch for line in target.lines)
    return ((f"L{n}", contract, line) for n, (contract, line) in enumerate(pairs, 1))
