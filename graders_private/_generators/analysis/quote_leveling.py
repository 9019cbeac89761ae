"""Frontier: level eleven conditional quotes, and find the cheapest award that meets a DBE goal."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from itertools import combinations

from bidbench.authoring.draft import Draft

from .._common import contract_number, draw_decimal, firm_aliases, fixed_table, money, short_name
from .._packet import from_template, json_number, solve
from .._paperwork import Answer, listed
from ._quote_letters import Email, draw_emails, letter
from ._quotes import Quote, Scope, Subcontract, draw_quotes, draw_scopes, price_subcontract

INTERFACES = (frozenset({"curb", "sidewalk"}), frozenset({"silt fence", "seeding"}))


class Mistake(StrEnum):
    NO_GOAL = "takes the cheapest award without the DBE goal"
    NO_EMAILS = "ignores the follow-up emails"
    FACE_PRICES = "compares prices without tax, bond, trips or flagging"
    RIVALS = "awards work to both firms in the lawsuit"


@dataclass(frozen=True)
class Bid:
    first_scopes: dict[str, Scope]
    # The scopes as the addendum leaves them.
    resized: Scope
    rephased: Scope
    quotes: list[Quote]
    emails: list[Email]
    suspended: Quote
    tax_percent: Decimal
    goal_percent: Decimal
    own_work: int
    markup_percent: int
    interface_costs: list[int]
    # The first will not work beside the second.
    rivals: tuple[str, ...]


@dataclass(frozen=True)
class Award:
    cost: Decimal
    credit: Decimal
    subcontracts: tuple[Subcontract, ...]


def generate(rng: random.Random) -> Draft:
    solved = solve(rng, _draw, _answer, Mistake, sound=_one_best_award, margin=5)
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
        emails=_inbox(rng, bid.emails),
        directory=fixed_table(("Firm", "Certified for", "Status"), directory),
    )
    winners = sorted(sub.firm for sub in _best(bid, None)[0].subcontracts)
    return replace(
        draft,
        title="Level subcontract quotes under a DBE goal",
        workflow="analysis",
        tier="frontier",
        expected=solved.expected,
        wrong=solved.wrong,
        rules={
            "unordered": ["awards"],
            "tolerance": {"total_cost": 1, "dbe_credit": 1},
            "aliases": {"awards.*.firm": firm_aliases(winners)},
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
        draw_emails(rng, quotes, scopes),
        suspended=quotes[rng.choice((9, 10))],
        tax_percent=Decimal(rng.choice(("6", "6.5", "7", "7.25"))),
        goal_percent=draw_decimal(rng, 6, 9, "0.5"),
        own_work=rng.randrange(2_600_000, 3_600_000, 100),
        markup_percent=rng.randint(8, 13),
        interface_costs=[rng.randrange(3000, 9000, 100) for _ in INTERFACES],
        rivals=(),
    )
    # The quarrel is between two firms that would otherwise both win work.
    best = _best(bid, None)
    winners = [sub.firm for sub in best[0].subcontracts] if best else [q.firm for q in quotes]
    return replace(bid, rivals=tuple(rng.sample(winners, 2)))


def _final_quotes(bid: Bid, mistake: Mistake | None) -> list[Quote]:
    quotes = list(bid.quotes)
    for email in bid.emails:
        if not email.late and mistake != Mistake.NO_EMAILS:
            quotes[email.place] = email.revised
    if mistake == Mistake.FACE_PRICES:
        quotes = [
            replace(q, taxed=True, flags=True, trip_price=0, bond_percent=Decimal()) for q in quotes
        ]
    return [
        replace(q, certified=frozenset()) if q.firm == bid.suspended.firm else q for q in quotes
    ]


def _subcontracts(bid: Bid, quote: Quote) -> Iterator[Subcontract]:
    scopes = bid.first_scopes | {scope.name: scope for scope in (bid.resized, bid.rephased)}
    for count in range(1, len(quote.prices) + 1):
        for names in combinations(quote.prices, count):
            if sub := price_subcontract(quote, [scopes[name] for name in names], bid.tax_percent):
                yield sub


def _floors(bid: Bid, offers: list[Subcontract]) -> dict[str, Decimal]:
    """For each scope, the least share of any subcontract's cost that could fall to it."""
    worth = {name: scope.quantity * scope.price for name, scope in bid.first_scopes.items()}
    rates = [(sub, sub.cost / sum(worth[name] for name in sorted(sub.scopes))) for sub in offers]
    return {
        name: value * min((rate for sub, rate in rates if name in sub.scopes), default=0)
        for name, value in worth.items()
    }


def _award(bid: Bid, subs: tuple[Subcontract, ...]) -> Award:
    cost = sum((sub.cost for sub in subs), Decimal())
    for pair, extra in zip(INTERFACES, bid.interface_costs, strict=True):
        cost += 0 if any(pair <= sub.scopes for sub in subs) else extra
    return Award(cost, sum((sub.credit for sub in subs), Decimal()), subs)


def _best(bid: Bid, mistake: Mistake | None) -> list[Award]:
    """The two cheapest awards that meet the goal, best first, by branch and bound."""
    every = [sub for quote in _final_quotes(bid, mistake) for sub in _subcontracts(bid, quote)]
    floors = _floors(bid, every)
    rivals = set() if mistake == Mistake.RIVALS else set(bid.rivals)
    best: list[Award] = []

    def search(subs: tuple[Subcontract, ...], left: list[str], offers: list[Subcontract]) -> None:
        least = sum(sub.cost for sub in subs) + sum(floors[name] for name in left)
        if len(best) == 2 and least > best[1].cost:
            return
        if not left:
            award = _award(bid, subs)
            if mistake == Mistake.NO_GOAL or _above_goal(bid, award) >= 0:
                best[:] = sorted([*best, award], key=lambda award: award.cost)[:2]
            return
        for sub in (offer for offer in offers if left[0] in offer.scopes):
            barred = rivals if sub.firm in rivals else {sub.firm}
            usable = [o for o in offers if o.firm not in barred and o.scopes.isdisjoint(sub.scopes)]
            search((*subs, sub), [name for name in left if name not in sub.scopes], usable)

    search((), list(bid.first_scopes), every)
    return best


def _above_goal(bid: Bid, award: Award) -> Decimal:
    total_bid = (bid.own_work + award.cost) * (100 + bid.markup_percent) / 100
    return award.credit - total_bid * bid.goal_percent / 100


def _one_best_award(bid: Bid) -> bool:
    if not _best(bid, Mistake.NO_EMAILS):
        return False
    best = _best(bid, None)
    return len(best) == 2 and best[1].cost - best[0].cost > 25 and _above_goal(bid, best[0]) > 25


def _answer(bid: Bid, mistake: Mistake | None) -> Answer:
    award = next(iter(_best(bid, mistake)), Award(Decimal(), Decimal(), ()))
    firms = {scope: sub.firm for sub in award.subcontracts for scope in sub.scopes}
    return {
        "awards": [{"scope": scope, "firm": firm} for scope, firm in sorted(firms.items())],
        "total_cost": json_number(award.cost, 0),
        "dbe_credit": json_number(award.credit, 0),
    }


def _scope_row(scope: Scope) -> tuple[str, ...]:
    phases = ", ".join(map(str, sorted(scope.phases)))
    share, flagging = f"{scope.material_percent}%", money(scope.flagging, 0)
    return (scope.name, scope.unit, f"{scope.quantity:,}", phases, share, flagging)


def _inbox(rng: random.Random, emails: list[Email]) -> str:
    minutes = sorted(rng.sample(range(7 * 60, 12 * 60), len(emails)))
    blocks = []
    for email, minute in zip(emails, minutes, strict=True):
        hour, rest = divmod(12 * 60 + rng.randint(4, 25) if email.late else minute, 60)
        blocks.append(
            f"March 13, 2031, {hour:02}:{rest:02}, from {email.revised.firm}\n{email.text}"
        )
    return "\n\n".join(blocks)
