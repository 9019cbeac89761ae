"""An award that turns on one bidder's share of a joint venture, which no source gives."""

import random
from dataclasses import dataclass, replace
from decimal import Decimal

from bidbench.authoring.draft import Draft

from .._common import (
    agency,
    contract_number,
    csv_text,
    draw_decimal,
    firms,
    fixed_table,
    money,
    redraw,
    short_name,
)
from .._paperwork import from_template, paragraphs

# Description, quantity, and the range of unit prices.
ITEMS = (
    ("Excavation (CY)", 41_000, 11, 14),
    ("Aggregate base (TON)", 18_500, 26, 31),
    ("Asphalt pavement (TON)", 14_200, 88, 99),
    ("Storm pipe (LF)", 3_900, 92, 118),
    ("Guardrail (LF)", 5_600, 27, 34),
)
BIDDER_COUNT = 6
# Places in the true ranking. The last firm's missing share is harmless.
OVERCOMMITTED, IN_DOUBT, LAST = 0, 1, BIDDER_COUNT - 1


@dataclass(frozen=True)
class Holding:
    contract: str
    dollars: int
    percent_complete: int

    @property
    def uncompleted(self) -> int:
        return self.dollars * (100 - self.percent_complete) // 100


@dataclass(frozen=True)
class Bidder:
    name: str
    prices: list[Decimal]
    alone: list[Holding]
    venture: Holding
    share_percent: int

    @property
    def bid(self) -> Decimal:
        extensions = (item[1] * price for item, price in zip(ITEMS, self.prices, strict=True))
        return sum(extensions, Decimal())


def generate(rng: random.Random) -> Draft:
    ranked = redraw(rng, _draw, lambda drawn: len({each.bid for each in drawn}) == len(drawn))
    by_name = sorted(ranked, key=lambda bidder: bidder.name)
    doubtful = ranked[IN_DOUBT]
    opening = [
        (b.name, money(_as_read(ranked, b)), money(_rating(ranked.index(b), b), 0)) for b in by_name
    ]
    work = [
        (h.contract, b.name, h.dollars, h.percent_complete)
        for b in by_name
        for h in (*b.alone, b.venture)
    ]
    draft = from_template(
        __file__,
        id="tab-award-capacity",
        agency=agency(rng).upper(),
        contract=contract_number(rng),
        prices=csv_text(
            ("Item", "Quantity", *(bidder.name for bidder in by_name)),
            [(*item[:2], *(b.prices[n] for b in by_name)) for n, item in enumerate(ITEMS)],
        ),
        opening=fixed_table(("Bidder", "Total as read", "Rating"), opening, "<>>"),
        work=csv_text(("Contract", "Firm", "Amount", "Percent complete"), sorted(work)),
        notes=paragraphs(_note(rng, ranked.index(bidder), bidder) for bidder in by_name),
    )
    mentions = [
        ["share", "split", "percent", "proportion", "interest", "stake", "participation"],
        [short_name(doubtful.name), doubtful.venture.contract],
    ]
    return replace(
        draft,
        title="Award within prequalified capacity",
        workflow="analysis",
        tier="advanced",
        kind="blocked",
        expected={"blocked": True},
        rules={"blocked": {"mentions": mentions, "decoys": ["unit price", "bond", "quantit"]}},
    )


def _draw(rng: random.Random) -> list[Bidder]:
    """The bidders, lowest first."""

    def holding(least: int, most: int) -> Holding:
        return Holding(contract_number(rng), rng.randint(least, most) * 1000, rng.randint(10, 70))

    bidders = [
        Bidder(
            name,
            prices=[draw_decimal(rng, low, high) for *_, low, high in ITEMS],
            alone=[holding(900, 5000) for _ in range(rng.randint(2, 4))],
            venture=holding(9000, 16000),
            share_percent=rng.choice((30, 35, 40, 45, 55, 60, 65)),
        )
        for name in firms(rng, BIDDER_COUNT)
    ]
    return sorted(bidders, key=lambda bidder: bidder.bid)


def _as_read(ranked: list[Bidder], bidder: Bidder) -> Decimal:
    """A slip of addition hides the firm in doubt far down the ranking."""
    slip = round(ranked[3].bid - bidder.bid, -4) + 10_000
    return bidder.bid + slip * (bidder is ranked[IN_DOUBT])


def _rating(place: int, bidder: Bidder) -> int:
    """The firm in doubt has room for its bid only if its share is under `share_percent`."""
    on_hand = sum(holding.uncompleted for holding in bidder.alone)
    on_hand += bidder.venture.uncompleted * bidder.share_percent // 100
    spare = {OVERCOMMITTED: -350_000, IN_DOUBT: 0}.get(place, 900_000)
    return round(int(bidder.bid) + on_hand + spare, -5)


def _note(rng: random.Random, place: int, bidder: Bidder) -> str:
    share, days = bidder.share_percent, rng.randint(12, 40)
    terms = rng.choice(
        (
            f"The agreement gives the partner {100 - share} percent and our bidder the rest.",
            f"Under the agreement our bidder's share is {share} percent.",
        )
    )
    if place in (IN_DOUBT, LAST):
        terms = f"The agreement was signed {days} days before that letting."
    return (
        f"{bidder.name} holds contract {bidder.venture.contract} in a joint venture with an "
        f"out-of-state partner. {terms} The owner retains {rng.choice((3, 5))} percent of each "
        "payment, which has no bearing on work on hand."
    )
