"""Basic: unit prices govern, so a bad extension and a bad sum change the ranking."""

import random
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, csv_text, firm_aliases, firms, number
from .._paperwork import Answer, draw_solved, from_template, json_number
from ._items import MOBILIZATION, Item, draw_items, draw_levels, extended, unit_prices


class Mistake(StrEnum):
    AS_READ = "ranks the totals as read"
    SUMS_ONLY = "adds the written extensions without checking them"


@dataclass(frozen=True)
class Bid:
    firm: str
    prices: list[Decimal]
    extensions: list[Decimal]
    total_as_read: Decimal


@dataclass(frozen=True)
class Letting:
    items: list[Item]
    bids: list[Bid]


def generate(rng: random.Random) -> Draft:
    solved = draw_solved(rng, _draw, _answer, Mistake, sound=_low_bidder_changes)
    draft = from_template(
        __file__,
        id="tab-corrected-extensions",
        agency=agency(rng).upper(),
        contract=contract_number(rng),
        tabulation=_tabulation(solved.facts),
    )
    return replace(
        draft,
        title="Correct and rank four bids",
        workflow="analysis",
        tier="basic",
        expected=solved.expected,
        wrong=solved.wrong,
        rules={"aliases": {"ranking.*.bidder": firm_aliases(b.firm for b in solved.facts.bids)}},
    )


def _draw(rng: random.Random) -> Letting:
    items = [MOBILIZATION, *draw_items(rng, 7, small=rng.randint(22, 32))]
    misextends, misadds = rng.sample(range(4), 2)
    bids = []
    for index, (firm, level) in enumerate(zip(firms(rng, 4), draw_levels(rng, 4), strict=True)):
        prices = unit_prices(rng, items, level)
        extensions = [item.quantity * price for item, price in zip(items, prices, strict=True)]
        if index == misextends:
            line = rng.choice([n for n, item in enumerate(items) if item.quantity >= 1000])
            extensions[line] = items[line].quantity // 10 * prices[line]
        slip = rng.choice((9000, 10000, 27000)) if index == misadds else 0
        bids.append(Bid(firm, prices, extensions, sum(extensions, Decimal(slip))))
    return Letting(items, sorted(bids, key=lambda bid: bid.total_as_read))


def _low_bidder_changes(letting: Letting) -> bool:
    totals = [extended(letting.items, bid.prices) for bid in letting.bids]
    return totals[0] > min(totals) and len(set(totals)) == len(totals)


def _answer(letting: Letting, mistake: Mistake | None) -> Answer:
    def total(bid: Bid) -> Decimal:
        if mistake == Mistake.AS_READ:
            return bid.total_as_read
        if mistake == Mistake.SUMS_ONLY:
            return sum(bid.extensions, Decimal())
        return extended(letting.items, bid.prices)

    ranked = sorted(letting.bids, key=total)
    return {"ranking": [{"bidder": bid.firm, "total": json_number(total(bid))} for bid in ranked]}


def _tabulation(letting: Letting) -> str:
    header = ["Item", "Description", "Unit", "Quantity", "Engineer's estimate unit price"]
    header += [f"{bid.firm} {part}" for bid in letting.bids for part in ("unit price", "amount")]
    rows: list[list[object]] = [
        [item.code, item.description, item.unit, item.quantity, item.price]
        + [number(cell, 2) for bid in letting.bids for cell in (bid.prices[n], bid.extensions[n])]
        for n, item in enumerate(letting.items)
    ]
    totals = [cell for bid in letting.bids for cell in ("", number(bid.total_as_read, 2))]
    return csv_text(header, [*rows, ["", "TOTAL AS READ", "", "", "", *totals]])
