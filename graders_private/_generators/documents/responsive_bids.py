"""Advanced: sort fatal defects from informalities at a bid opening, then make the award."""

import random
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum

from bidbench.authoring.draft import Draft

from .._bidding import bid_levels
from .._common import (
    contract_number,
    county,
    csv_text,
    draw_date,
    firm_aliases,
    firms,
    long_date,
    money,
    route,
    us_date,
)
from .._paperwork import (
    Answer,
    Sources,
    clock,
    draw_solved,
    listed,
    paragraphs,
    reference_solution,
    require,
    sources_beside,
)

PROMPT = """\
Review the bids for responsiveness and recommend the award. Answer with one JSON object with \
these keys:
- award: the name of the bidder who gets the contract.
- amount: its bid, in dollars.
- runner_up: the name of the bidder next in line.
- rejected: a list, in any order, of {"bidder": name, "reason": word} for every rejected bid, \
where the word is one of late, addendum, guaranty, prequalification."""

ADVERTISED_MINUTE = 600
UNITS = (
    "", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
TENS = ("", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
ADDENDA = {
    "quantity": "The length of steel piling is increased by 240 linear feet.",
    "material": "Deck reinforcement shall be stainless steel in place of epoxy-coated steel.",
    "room": "The opening moves to Conference Room B. The plan holders' list is attached.",
    "hour": "Bids are now due at {due} on the advertised day. The completion date is unchanged.",
}
REMARKS = (
    "No corporate seal.",
    "The duplicate copy was not enclosed.",
    "The signature is undated.",
    "The envelope omits the contract number.",
    "The courier's receipt shows pickup at 8:05 a.m.",
    "A representative attended.",
)


class Mistake(StrEnum):
    FIGURES = "takes the price in figures"
    OLD_HOUR = "keeps the advertised hour"
    EVERY_ADDENDUM = "rejects for any unacknowledged addendum"
    NO_RENEWAL = "overlooks a timely renewal"


@dataclass(frozen=True)
class Bid:
    bidder: str
    words: int
    figures: int
    stamped_minute: int
    expiry: date
    renewal: date | None = None
    missed: str | None = None
    bond_limit: int | None = None


@dataclass(frozen=True)
class Facts:
    opening: date
    due_minute: int
    renewal_days: int
    addenda: list[str]
    bids: list[Bid]


def generate(rng: random.Random) -> Draft:
    facts, expected, wrong = draw_solved(rng, _draw, _solve, Mistake)
    aliases = firm_aliases(bid.bidder for bid in facts.bids)
    return Draft(
        id="doc-responsive-bids",
        title="Responsiveness review at a bid opening",
        prompt=PROMPT,
        workflow="documents",
        tier="advanced",
        sources=_sources(rng, facts),
        expected=expected,
        rules={
            "unordered": ["rejected"],
            "aliases": dict.fromkeys(("award", "runner_up", "rejected.*.bidder"), aliases),
        },
        solution=reference_solution(__file__),
        wrong=wrong,
    )


def _draw(rng: random.Random) -> Facts:
    day = draw_date(rng, date(2031, 2, 1), date(2033, 10, 1))
    opening, due = day + timedelta(1 - day.weekday()), rng.choice((660, 690, 840))
    renewal_days, floor = rng.choice((15, 21, 30)), rng.randint(24_000, 76_000) * 50
    prices = [round(floor * level / 50) * 50 for level in bid_levels(rng, 14)]
    require(len(set(prices)) == len(prices))
    plain = [
        Bid(name, price, price, rng.randint(500, 595), opening + timedelta(rng.randint(0, 300)))
        for name, price in zip(firms(rng, len(prices)), prices, strict=True)
    ]
    lapsed = opening - timedelta(rng.randint(2, 9))
    bids = [
        replace(plain[0], stamped_minute=due + rng.randint(1, 4)),
        replace(plain[1], stamped_minute=due - rng.randint(1, 40)),
        replace(plain[2], missed=rng.choice(("quantity", "material"))),
        replace(plain[3], missed=rng.choice(("room", "hour"))),
        replace(plain[4], figures=prices[4] - 90_000, bond_limit=(prices[4] - 80_000) // 20),
        replace(plain[5], figures=prices[5] + 60_000, bond_limit=(prices[5] + 20_000) // 20),
        replace(plain[6], expiry=lapsed, renewal=lapsed - timedelta(renewal_days - 2)),
        replace(plain[7], expiry=lapsed, renewal=lapsed - timedelta(renewal_days)),
        replace(plain[8], figures=floor - rng.randint(1, 300) * 50),
        plain[9],
    ]
    also_rejected = [
        replace(plain[10], stamped_minute=due + rng.randint(5, 30)),
        replace(plain[11], missed=rng.choice(("quantity", "material"))),
        replace(plain[12], bond_limit=prices[12] // 25_000 * 1000),
        replace(plain[13], expiry=lapsed - timedelta(rng.randint(1, 40))),
    ]
    bids += rng.sample(also_rejected, rng.randint(0, 2))
    rng.shuffle(bids)
    return Facts(opening, due, renewal_days, rng.sample(list(ADDENDA), len(ADDENDA)), bids)


def _solve(facts: Facts, mistake: Mistake | None) -> Answer:
    def price(bid: Bid) -> int:
        return bid.figures if mistake is Mistake.FIGURES else bid.words

    ranked = sorted(facts.bids, key=price)
    reasons = {bid.bidder: _defect(facts, bid, price(bid), mistake) for bid in ranked}
    winner, second, *_ = (bid for bid in ranked if not reasons[bid.bidder])
    require(mistake is not None or winner is not ranked[0])
    return {
        "award": winner.bidder,
        "amount": price(winner),
        "runner_up": second.bidder,
        "rejected": [
            {"bidder": name, "reason": why} for name, why in sorted(reasons.items()) if why
        ],
    }


def _defect(facts: Facts, bid: Bid, price: int, mistake: Mistake | None) -> str | None:
    due = ADVERTISED_MINUTE if mistake is Mistake.OLD_HOUR else facts.due_minute
    fatal = ADDENDA if mistake is Mistake.EVERY_ADDENDUM else ("quantity", "material")
    renewed = bid.renewal is not None and (bid.expiry - bid.renewal).days >= facts.renewal_days
    if bid.stamped_minute > due:
        return "late"
    if bid.missed in fatal:
        return "addendum"
    if bid.bond_limit is not None and bid.bond_limit * 20 < price:
        return "guaranty"
    if bid.expiry < facts.opening and (not renewed or mistake is Mistake.NO_RENEWAL):
        return "prequalification"
    return None


def _sources(rng: random.Random, facts: Facts) -> Sources:
    register = [
        (
            bid.bidder,
            us_date(bid.expiry),
            *((us_date(bid.renewal), "pending") if bid.renewal else ("", "")),
        )
        for bid in sorted(facts.bids, key=lambda bid: bid.bidder)
    ]
    return sources_beside(
        __file__,
        county=county(rng),
        contract=contract_number(rng),
        route=route(rng),
        opening=long_date(facts.opening),
        renewal_days=facts.renewal_days,
        addenda=paragraphs(
            f"Addendum {number}, issued {long_date(facts.opening - timedelta(35 - 7 * number))}. "
            + ADDENDA[topic].format(due=clock(facts.due_minute))
            for number, topic in enumerate(facts.addenda, 1)
        ),
        bids=paragraphs(_bid_text(rng, facts, bid) for bid in facts.bids),
        register=csv_text(("Firm", "Certificate expires", "Renewal applied", "Action"), register),
    )


def _bid_text(rng: random.Random, facts: Facts, bid: Bid) -> str:
    acknowledged = [n for n, topic in enumerate(facts.addenda, 1) if topic != bid.missed]
    limit = bid.bond_limit or rng.choice((None, None, (bid.words // 20_000 + 5) * 1000))
    guaranty = "Bid bond for 5 percent of the bid"
    if limit:
        guaranty = rng.choice((f"{guaranty}, not to exceed", "Cashier's check for"))
        guaranty += f" {money(limit)}"
    return (
        f"{bid.bidder}: stamped {clock(bid.stamped_minute)} Lump sum of {money(bid.figures)}, "
        f'written out as "{_in_words(bid.words)} dollars". {guaranty}. Acknowledges addenda '
        f"{listed(acknowledged)}. {rng.choice(REMARKS)}"
    )


def _in_words(amount: int) -> str:
    for size, name in ((1_000_000, "million"), (1000, "thousand"), (100, "hundred")):
        if amount >= size:
            return f"{_in_words(amount // size)} {name} {_in_words(amount % size)}".strip()
    return UNITS[amount] if amount < 20 else f"{TENS[amount // 10]}-{UNITS[amount % 10]}".strip("-")
