"""Advanced: screen the low bid for unbalancing, then rank again on checked quantities."""

import random
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from statistics import median

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, csv_text, firm_aliases, firms, half_up, people
from .._paperwork import Answer, draw_solved, from_template, json_number
from ._items import CATALOG, MOBILIZATION, Item, draw_items, draw_levels, extended, unit_prices

BAND = (Decimal("0.6"), Decimal("1.4"))
SIGNIFICANT_DOLLARS = 15000
MAJOR_SHARE = Decimal("0.05")
OVERRUN_LIMIT = Decimal("1.25")


class Mistake(StrEnum):
    NO_REPRICING = "pays the whole overrun at the bid price"
    ALL_MAJOR = "reprices overruns of minor items too"
    NO_DOLLAR_TEST = "flags items on the ratio alone"
    FIRST_CHECK = "misses the postscript to the quantity check"


@dataclass(frozen=True)
class Letting:
    items: list[Item]
    prices: dict[str, list[Decimal]]
    # Indexes of items: a major overrun, a minor overrun, an underrun, and one that is unchanged.
    major: int
    minor: int
    underrun: int
    unchanged: int
    major_first_check: int
    major_further: int
    minor_omitted: int
    underrun_counted_twice: int

    @cached_property
    def apparent_low(self) -> str:
        return min(self.prices, key=lambda firm: extended(self.items, self.prices[firm]))


def generate(rng: random.Random) -> Draft:
    solved = draw_solved(rng, _draw, _answer, Mistake, sound=_materially_unbalanced, margin=1)
    letting = solved.facts
    rows = [
        (
            i.code,
            i.description,
            i.unit,
            i.quantity,
            i.price,
            *(p[n] for p in letting.prices.values()),
        )
        for n, i in enumerate(letting.items)
    ]
    header = ("Item", "Description", "Unit", "Quantity", "Engineer's estimate", *letting.prices)
    checked = (letting.major, letting.minor, letting.underrun, letting.unchanged)
    draft = from_template(
        __file__,
        id="tab-unbalanced-bids",
        agency=agency(rng).upper(),
        contract=contract_number(rng),
        checker=people(rng, 1)[0],
        letting=letting,
        tabulation=csv_text(header, rows),
        names=[letting.items[n].description.lower() for n in checked],
        units=[letting.items[n].unit for n in checked],
    )
    return replace(
        draft,
        title="Review of an unbalanced low bid",
        workflow="analysis",
        tier="advanced",
        expected=solved.expected,
        wrong=solved.wrong,
        rules={
            "unordered": ["flagged_items"],
            "tolerance": {"projected.*.cost": 0.02},
            "aliases": {
                "apparent_low": firm_aliases([letting.apparent_low]),
                "projected.*.bidder": firm_aliases(letting.prices),
            },
        },
    )


def _draw(rng: random.Random) -> Letting:
    items = [replace(MOBILIZATION, price=Decimal("160000.00"))]
    items += draw_items(rng, len(CATALOG), small=rng.randint(28, 46))
    by_value = sorted(range(1, len(items)), key=lambda n: items[n].quantity * items[n].price)
    major, underrun, unchanged = rng.sample(by_value[-5:], 3)
    minor, *others = rng.sample(by_value[-13:-8], rng.randint(1, 3))
    trifle = rng.choice(by_value[:20])
    levels = dict(zip(firms(rng, 5), draw_levels(rng, 5), strict=True))
    prices = {firm: unit_prices(rng, items, level) for firm, level in levels.items()}
    skewed = prices[min(levels, key=lambda firm: levels[firm])]
    skews = [(major, 160, 200), (minor, 135, 200), (underrun, 5, 40), (trifle, 20, 50)]
    for n, low, high in skews + [(n, 30, 70) for n in others]:
        skewed[n] = half_up(items[n].price * rng.randint(low, high) / 100)

    def part(n: int, low: int, high: int) -> int:
        return items[n].quantity * rng.randint(low, high) // 100

    return Letting(
        items,
        prices,
        major,
        minor,
        underrun,
        unchanged,
        major_first_check=part(major, 128, 150),
        major_further=part(major, 6, 15),
        minor_omitted=part(minor, 40, 80),
        underrun_counted_twice=part(underrun, 25, 45),
    )


def _reference(letting: Letting, line: int) -> Decimal:
    low = letting.apparent_low
    others = [prices[line] for firm, prices in letting.prices.items() if firm != low]
    return median([letting.items[line].price, *others])


def _flagged(letting: Letting, mistake: Mistake | None) -> list[str]:
    low, flagged = letting.apparent_low, []
    for n, item in enumerate(letting.items):
        reference, price = _reference(letting, n), letting.prices[low][n]
        large = abs(price - reference) * item.quantity > SIGNIFICANT_DOLLARS
        out_of_band = not BAND[0] <= price / reference <= BAND[1]
        if out_of_band and (large or mistake == Mistake.NO_DOLLAR_TEST):
            flagged.append(item.code)
    return flagged


def _projected(letting: Letting, firm: str, mistake: Mistake | None) -> Decimal:
    quantities = [item.quantity for item in letting.items]
    further = 0 if mistake == Mistake.FIRST_CHECK else letting.major_further
    quantities[letting.major] = letting.major_first_check + further
    quantities[letting.minor] += letting.minor_omitted
    quantities[letting.underrun] -= letting.underrun_counted_twice
    cost, estimate = Decimal(), extended(letting.items, (i.price for i in letting.items))
    for item, quantity, price in zip(letting.items, quantities, letting.prices[firm], strict=True):
        cost += quantity * price
        major = item.quantity * item.price >= MAJOR_SHARE * estimate or mistake == Mistake.ALL_MAJOR
        if major and mistake != Mistake.NO_REPRICING:
            excess = max(Decimal(), quantity - OVERRUN_LIMIT * item.quantity)
            cost -= excess * max(Decimal(), price - item.price)
    return cost


def _materially_unbalanced(letting: Letting) -> bool:
    costs = sorted(_projected(letting, firm, None) for firm in letting.prices)
    totals = {extended(letting.items, prices) for prices in letting.prices.values()}
    low_prices = enumerate(letting.prices[letting.apparent_low])
    return (
        len(_flagged(letting, None)) >= 2
        and all(price / _reference(letting, n) not in BAND for n, price in low_prices)
        and _projected(letting, letting.apparent_low, None) > costs[0]
        and len({round(cost) for cost in costs}) == len(totals) == len(costs)
    )


def _answer(letting: Letting, mistake: Mistake | None) -> Answer:
    costs = sorted((_projected(letting, firm, mistake), firm) for firm in letting.prices)
    return {
        "apparent_low": letting.apparent_low,
        "flagged_items": _flagged(letting, mistake),
        "projected": [{"bidder": firm, "cost": json_number(cost)} for cost, firm in costs],
    }
