"""An award that turns on one bidder's rating or share of a joint venture, which is not given."""

import random
from dataclasses import dataclass, replace
from decimal import Decimal

from bidbench.authoring.draft import Draft

from .._common import (
    agency,
    contract_number,
    csv_text,
    draw_decimal,
    firm_aliases,
    firms,
    fixed_table,
    money,
    redraw,
    short_name,
)
from .._paperwork import from_template, json_number, paragraphs
from ._gaps import blocked

# Description, quantity, and the range of unit prices.
ITEMS = (
    ("Excavation (CY)", 41_000, 11, 14),
    ("Aggregate base (TON)", 18_500, 26, 31),
    ("Asphalt pavement (TON)", 14_200, 88, 99),
    ("Storm pipe (LF)", 3_900, 92, 118),
    ("Guardrail (LF)", 5_600, 27, 34),
)
BIDDER_COUNT = 6
# Places in the true ranking. What the last two firms lack is harmless.
OVERCOMMITTED, IN_DOUBT, UNRATED, LAST = 0, 1, BIDDER_COUNT - 2, BIDDER_COUNT - 1
SHARE, RATING = "share", "rating"
FACTS = {
    SHARE: ("split", "percent", "proportion", "interest", "stake", "participation"),
    RATING: ("prequalification limit", "prequalified capacity"),
    "unit price": (),
    "percent complete": (),
}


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
    return _case(rng, solvable=False)


def twin(rng: random.Random) -> Draft:
    return _case(rng, solvable=True)


def _case(rng: random.Random, solvable: bool) -> Draft:
    ranked = redraw(rng, _draw, lambda drawn: len({each.bid for each in drawn}) == len(drawn))
    fact, has_room = rng.choice((SHARE, SHARE, RATING)), rng.random() < 0.5
    # The firm in doubt has room, or lacks it, by less than its share could make up.
    spare = {OVERCOMMITTED: -350_000, IN_DOUBT: 200_000 if has_room else -200_000}
    gaps = {UNRATED: RATING, LAST: SHARE} | ({} if solvable else {IN_DOUBT: fact})
    draft = _written(rng, ranked, spare, gaps)
    if not solvable:
        names = [(b.name, short_name(b.name), b.venture.contract) for b in ranked]
        return blocked(draft, FACTS, fact, names, IN_DOUBT)
    winner = ranked[IN_DOUBT if has_room else IN_DOUBT + 1]
    return replace(
        draft,
        expected={"awardee": winner.name, "amount": json_number(winner.bid)},
        rules={"aliases": {"awardee": firm_aliases([winner.name])}},
    )


def _written(
    rng: random.Random, ranked: list[Bidder], spare: dict[int, int], gaps: dict[int, str]
) -> Draft:
    """`spare` and `gaps` are by place in the true ranking."""
    by_name = sorted(enumerate(ranked), key=lambda entry: entry[1].name)
    opening = [
        (
            b.name,
            money(_as_read(ranked, b)),
            "not on file" if gaps.get(n) == RATING else money(_rating(b, spare.get(n, 900_000)), 0),
        )
        for n, b in by_name
    ]
    work = [
        (h.contract, b.name, h.dollars, h.percent_complete)
        for b in ranked
        for h in (*b.alone, b.venture)
    ]
    draft = from_template(
        __file__,
        id="tab-award-capacity",
        agency=agency(rng).upper(),
        contract=contract_number(rng),
        prices=csv_text(
            ("Item", "Quantity", *(bidder.name for _, bidder in by_name)),
            [(*item[:2], *(b.prices[n] for _, b in by_name)) for n, item in enumerate(ITEMS)],
        ),
        opening=fixed_table(("Bidder", "Total as read", "Rating"), opening, "<>>"),
        work=csv_text(("Contract", "Firm", "Amount", "Percent complete"), sorted(work)),
        notes=paragraphs(_note(rng, b, gaps.get(n) != SHARE) for n, b in by_name),
    )
    return replace(
        draft, title="Award within prequalified capacity", workflow="analysis", tier="advanced"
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


def _rating(bidder: Bidder, spare: int) -> int:
    on_hand = sum(holding.uncompleted for holding in bidder.alone)
    on_hand += bidder.venture.uncompleted * bidder.share_percent // 100
    return round(int(bidder.bid) + on_hand + spare, -5)


def _note(rng: random.Random, bidder: Bidder, gives_share: bool) -> str:
    share, days = bidder.share_percent, rng.randint(12, 40)
    terms = rng.choice(
        (
            f"The agreement gives the partner {100 - share} percent and our bidder the rest.",
            f"Under the agreement our bidder's share is {share} percent.",
        )
    )
    if not gives_share:
        terms = f"The agreement was signed {days} days before that letting."
    return (
        f"{bidder.name} holds contract {bidder.venture.contract} in a joint venture with an "
        f"out-of-state partner. {terms} The owner retains {rng.choice((3, 5))} percent of each "
        "payment, which has no bearing on work on hand."
    )
