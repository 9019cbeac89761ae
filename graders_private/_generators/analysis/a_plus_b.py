"""Standard: cost-plus-time bids with either/or pavement alternates."""

import random
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, csv_text, firm_aliases, firms, fixed_table, route
from .._paperwork import Answer, draw_solved, from_template, json_number
from ._items import MOBILIZATION, Item, draw_items, draw_levels, extended, unit_prices


class Mistake(StrEnum):
    OLD_RATE = "uses the road user cost from before the addendum"
    NO_LIFE_CYCLE = "leaves out the life-cycle adjustment"
    NO_DAY_LIMITS = "takes every number of days as bid"
    EVALUATED_AMOUNT = "awards the evaluated amount"


@dataclass(frozen=True)
class Bid:
    firm: str
    alternate: str
    # In the order of the common items, then those of the alternate.
    prices: list[Decimal]
    days: int


@dataclass(frozen=True)
class Letting:
    sections: dict[str, list[Item]]
    bids: list[Bid]
    min_days: int
    max_days: int
    first_daily_cost: int
    daily_cost: int
    life_cycle: int

    def amount(self, bid: Bid) -> Decimal:
        return extended(self.sections["Common"] + self.sections[bid.alternate], bid.prices)


def generate(rng: random.Random) -> Draft:
    solved = draw_solved(rng, _draw, _answer, Mistake, sound=_time_decides)
    letting = solved.facts
    draft = from_template(
        __file__,
        id="tab-a-plus-b",
        agency=agency(rng).upper(),
        contract=contract_number(rng),
        route=route(rng).upper(),
        letting=letting,
        tabulation=_tabulation(letting),
        days=fixed_table(("Bidder", "Calendar days bid"), [(b.firm, b.days) for b in letting.bids]),
    )
    aliases = firm_aliases(bid.firm for bid in _ranked(letting, None))
    return replace(
        draft,
        title="A+B award with pavement alternates",
        workflow="analysis",
        tier="standard",
        expected=solved.expected,
        wrong=solved.wrong,
        rules={"aliases": {"ranking.*.bidder": aliases}},
    )


def _draw(rng: random.Random) -> Letting:
    area_sy = rng.randrange(30000, 48000, 10)
    items = draw_items(rng, 9, small=rng.randint(34, 50))
    sections = {
        "Common": [MOBILIZATION, *(item for item in items if not item.code.startswith("40"))],
        "Alternate 1": [
            Item("401.30", "Full-depth asphalt 11 in.", "TON", area_sy * 3 // 5, Decimal(88)),
            Item("407.10", "Tack coat", "GAL", area_sy // 6, Decimal("3.6")),
        ],
        "Alternate 2": [
            Item("501.09", "Concrete pavement 9 in.", "SY", area_sy, Decimal(52)),
            Item("501.40", "Doweled joint", "LF", area_sy * 3 // 5, Decimal(7)),
        ],
    }
    least, most = rng.randrange(110, 140, 5), rng.randrange(190, 230, 5)
    too_long = rng.sample(range(most + 2, most + 13), rng.randint(1, 2))
    days = [least - rng.randint(6, 25), most, *too_long]
    days += rng.sample(range(least + 1, most), 6 - len(days))
    bids, levels = [], draw_levels(rng, 6)
    for n, (firm, bid_days) in enumerate(zip(firms(rng, 6), rng.sample(days, 6), strict=True)):
        alternate = f"Alternate {n % 2 + 1}"
        prices = unit_prices(rng, sections["Common"] + sections[alternate], levels[n])
        bids.append(Bid(firm, alternate, prices, bid_days))
    first_cost = rng.randrange(2500, 4000, 100)
    cost = first_cost + rng.randrange(700, 2000, 50)
    life_cycle = rng.randrange(120_000, 210_000, 100)
    return Letting(sections, rng.sample(bids, 6), least, most, first_cost, cost, life_cycle)


def _evaluated(letting: Letting, bid: Bid, mistake: Mistake | None) -> Decimal:
    rate = letting.first_daily_cost if mistake == Mistake.OLD_RATE else letting.daily_cost
    days = bid.days if mistake == Mistake.NO_DAY_LIMITS else max(bid.days, letting.min_days)
    asphalt = bid.alternate == "Alternate 1" and mistake != Mistake.NO_LIFE_CYCLE
    return letting.amount(bid) + days * rate + letting.life_cycle * asphalt


def _ranked(letting: Letting, mistake: Mistake | None) -> list[Bid]:
    bids = [
        b for b in letting.bids if b.days <= letting.max_days or mistake == Mistake.NO_DAY_LIMITS
    ]
    return sorted(bids, key=lambda bid: _evaluated(letting, bid, mistake))


def _time_decides(letting: Letting) -> bool:
    ranked = _ranked(letting, None)
    distinct = len({_evaluated(letting, bid, None) for bid in ranked}) == len(ranked)
    return distinct and ranked[0] != min(ranked, key=letting.amount)


def _answer(letting: Letting, mistake: Mistake | None) -> Answer:
    ranked = _ranked(letting, mistake)
    totals = [_evaluated(letting, bid, mistake) for bid in ranked]
    award = totals[0] if mistake == Mistake.EVALUATED_AMOUNT else letting.amount(ranked[0])
    return {
        "ranking": [
            {"bidder": bid.firm, "evaluated_total": json_number(total)}
            for bid, total in zip(ranked, totals, strict=True)
        ],
        "contract_amount": json_number(award),
    }


def _tabulation(letting: Letting) -> str:
    rows = []
    for section, items in letting.sections.items():
        skip = 0 if section == "Common" else len(letting.sections["Common"])
        for n, item in enumerate(items, skip):
            prices = [
                b.prices[n] if section in ("Common", b.alternate) else "" for b in letting.bids
            ]
            rows.append((section, item.code, item.description, item.unit, item.quantity, *prices))
    header = ("Section", "Item", "Description", "Unit", "Quantity")
    return csv_text((*header, *(bid.firm for bid in letting.bids)), rows)
