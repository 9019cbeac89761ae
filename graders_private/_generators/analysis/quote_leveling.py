"""Frontier: level twenty conditional quotes, and find the cheapest award that meets a DBE goal."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from itertools import combinations

from bidbench.authoring.draft import Draft

from .._common import contract_number, draw_decimal, firm_aliases, fixed_table, money, short_name
from .._paperwork import Answer, draw_solved, from_template, json_number, listed, require
from ._award_search import Award, Offer, two_cheapest
from ._quote_letters import inbox, letter
from ._quote_messages import Message, amended, draw_messages
from ._quotes import Quote, Scope, draw_quotes, draw_scopes, price_subcontract

INTERFACES = (("curb", "sidewalk"), ("silt fence", "seeding"), ("rumble strips", "striping"))


class Mistake(StrEnum):
    NO_GOAL = "takes the cheapest award without the DBE goal"
    NO_EMAILS = "ignores the follow-up emails"
    FACE_PRICES = "compares prices without tax, bond, trips or flagging"
    CALLS = "acts on calls that were never confirmed"
    RIVALS = "awards work to both firms in the lawsuit"


@dataclass(frozen=True)
class Bid:
    first_scopes: dict[str, Scope]
    # The scopes as the addendum leaves them.
    resized: Scope
    rephased: Scope
    quotes: list[Quote]
    messages: list[Message]
    suspended: Quote
    tax_percent: Decimal
    goal_percent: Decimal
    own_work: int
    markup_percent: int
    interface_costs: list[int]
    # The first will not work beside the second.
    rivals: tuple[str, ...]

    @property
    def scopes(self) -> dict[str, Scope]:
        return self.first_scopes | {scope.name: scope for scope in (self.resized, self.rephased)}


def generate(rng: random.Random) -> Draft:
    solved = draw_solved(rng, _draw, _answer, Mistake, sound=_one_best_award, margin=5)
    bid = solved.facts
    quotes = sorted(bid.quotes, key=lambda quote: quote.firm)
    helper, rivals = short_name(bid.suspended.firm), {bid.rivals[0]: short_name(bid.rivals[1])}
    header = ("Scope", "Unit", "Quantity", "Phases", "Material share", "Flagging allowance")
    directory = [
        (q.firm, listed(sorted(q.certified)), "see note" if q is bid.suspended else "current")
        for q in quotes
        if q.certified
    ]
    draft = from_template(
        __file__,
        id="tab-quote-leveling",
        contract=contract_number(rng),
        bid=bid,
        scopes=fixed_table(header, map(_scope_row, bid.first_scopes.values())),
        added_phase=min(bid.rephased.phases - bid.first_scopes[bid.rephased.name].phases),
        quotes="\n\n".join(
            letter(rng, q, bid.first_scopes, helper=helper, rival=rivals.get(q.firm))
            for q in quotes
        ),
        messages=inbox(rng, bid.messages, bid.quotes, bid.scopes),
        directory=fixed_table(("Firm", "Certified for", "Status"), directory),
    )
    aliases = firm_aliases(quote.firm for quote in quotes)
    return replace(
        draft,
        title="Level subcontract quotes under a DBE goal",
        workflow="analysis",
        tier="frontier",
        expected=solved.expected,
        wrong=solved.wrong,
        rules={
            "unordered": ["quotes", "awards"],
            "tolerance": {"quotes.*.whole_cost": 1, "total_cost": 1, "dbe_credit": 1},
            "aliases": {"quotes.*.firm": aliases, "awards.*.firm": aliases},
        },
    )


def _draw(rng: random.Random) -> Bid:
    scopes = draw_scopes(rng)
    quotes = draw_quotes(rng, scopes)
    resized, rephased = rng.sample(list(scopes.values()), 2)
    phase = rng.choice(sorted({1, 2, 3, 4} - rephased.phases))
    bid = Bid(
        scopes,
        replace(resized, quantity=resized.quantity * rng.randint(115, 140) // 100),
        replace(rephased, phases=rephased.phases | {phase}),
        quotes,
        draw_messages(rng, quotes, scopes),
        suspended=quotes[rng.choice((9, 10))],
        tax_percent=Decimal(rng.choice(("6", "6.5", "7", "7.25"))),
        goal_percent=draw_decimal(rng, 8, 11, "0.5"),
        own_work=rng.randrange(2_600_000, 3_600_000, 100),
        markup_percent=rng.randint(8, 13),
        interface_costs=[rng.randrange(3000, 9000, 100) for _ in INTERFACES],
        rivals=(),
    )
    # The quarrel is between two firms that would otherwise both win work.
    best = _best(bid, None)
    require(bool(best))
    winners = [offer.firm for offer in best[0].offers]
    return replace(bid, rivals=tuple(rng.sample(winners, 2)))


def _final_quotes(bid: Bid, mistake: Mistake | None) -> list[Quote]:
    messages = [] if mistake == Mistake.NO_EMAILS else bid.messages
    if mistake == Mistake.CALLS:
        messages = [replace(message, by_phone=False) for message in messages]
    quotes = amended(bid.quotes, messages, bid.scopes)
    if mistake == Mistake.FACE_PRICES:
        quotes = [
            replace(q, taxed=True, flags=True, trip_price=0, bond_percent=Decimal()) for q in quotes
        ]
    return [
        replace(q, certified=frozenset()) if q.firm == bid.suspended.firm else q for q in quotes
    ]


def _offers(bid: Bid, quote: Quote, goal_share: float) -> Iterator[Offer]:
    """An offer's cost is net of the superintendent's extras that it avoids."""
    scopes, bits = bid.scopes, _bits(bid)
    for count in range(1, len(quote.prices) + 1):
        for names in combinations(quote.prices, count):
            if sub := price_subcontract(quote, [scopes[name] for name in names], bid.tax_percent):
                extras = zip(INTERFACES, bid.interface_costs, strict=True)
                avoided = sum(extra for pair, extra in extras if sub.scopes.issuperset(pair))
                cost, credit = float(sub.cost - avoided), float(sub.credit)
                mask = sum(bits[name] for name in names)
                yield Offer(quote.firm, mask, cost, credit, credit - goal_share * cost)


def _bits(bid: Bid) -> dict[str, int]:
    return {name: 1 << place for place, name in enumerate(bid.first_scopes)}


def _best(bid: Bid, mistake: Mistake | None) -> list[Award]:
    share = float(bid.goal_percent * (100 + bid.markup_percent) / 10_000)
    share *= mistake != Mistake.NO_GOAL
    offers = [o for quote in _final_quotes(bid, mistake) for o in _offers(bid, quote, share)]
    extras = sum(bid.interface_costs)
    start = Award(extras, -share * (bid.own_work + extras))
    rivals = set() if mistake == Mistake.RIVALS else set(bid.rivals)
    return two_cheapest(offers, sum(_bits(bid).values()), start, rivals)


def _one_best_award(bid: Bid) -> bool:
    best = _best(bid, None)
    return len(best) == 2 and best[1].cost - best[0].cost > 25 and best[0].surplus > 25


def _answer(bid: Bid, mistake: Mistake | None) -> Answer:
    award = next(iter(_best(bid, mistake)), Award())
    wholes = [
        price_subcontract(
            replace(q, capacity_dollars=0), [bid.scopes[name] for name in q.prices], bid.tax_percent
        )
        for q in sorted(_final_quotes(bid, mistake), key=lambda quote: quote.firm)
    ]
    return {
        "quotes": [{"firm": s.firm, "whole_cost": json_number(s.cost, 0)} for s in wholes if s],
        "awards": [
            {"scope": name, "firm": offer.firm}
            for name, bit in _bits(bid).items()
            for offer in award.offers
            if offer.scopes & bit
        ],
        "total_cost": round(award.cost),
        "dbe_credit": round(sum(offer.credit for offer in award.offers)),
    }


def _scope_row(scope: Scope) -> tuple[str, ...]:
    phases = ", ".join(map(str, sorted(scope.phases)))
    share, flagging = f"{scope.material_percent}%", money(scope.flagging, 0)
    return (scope.name, scope.unit, f"{scope.quantity:,}", phases, share, flagging)
