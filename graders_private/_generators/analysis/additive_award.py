"""Expert: bid-day modifications, responsiveness, additives within funds, and a local preference."""

import random
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum

from bidbench.authoring.draft import Draft

from .._bidding import bid_levels, spread
from .._common import (
    agency,
    contract_number,
    county,
    firm_aliases,
    firms,
    fixed_table,
    money,
    people,
)
from .._paperwork import Answer, clock, draw_solved, from_template, json_number
from ._bid_day import (
    ADDITIVES,
    BASE,
    DEADLINE_MINUTE,
    ROLES,
    Form,
    Message,
    Offer,
    Role,
    draw_messages,
)

WORK = ("Shared-use path", "Street lighting", "Side street paving", "Water main", "Signal", "Trees")


class Mistake(StrEnum):
    ANY_SIGNER = "accepts messages from any signer"
    PRICES_STATED = "accepts messages that state a price"
    NO_SKIPPING = "stops at the first additive that does not fit"
    NO_OFFERS = "ignores the conditional deductions"
    NO_GRANT = "leaves the grant out of the funds"


@dataclass(frozen=True)
class Funds:
    appropriated: int
    design_spent: int
    transfer: int
    pending: int
    contingency_percent: int
    grant_additive: str
    grant_cap: int


@dataclass(frozen=True)
class Letting:
    forms: list[Form]
    messages: list[Message]
    checks: dict[str, int]
    # The bidders with an office in the county, and for how many months.
    local_months: dict[str, int]
    first_priority: list[str]
    priority: list[str]
    dependent: str
    prerequisite: str
    funds: Funds
    utc_offset_hours: int


def generate(rng: random.Random) -> Draft:
    solved = draw_solved(rng, _draw, _answer, Mistake, sound=_clear_outcome, margin=1)
    letting = solved.facts
    home = county(rng)
    draft = from_template(
        __file__,
        id="tab-additive-award",
        agency=agency(rng),
        county=home,
        contract=contract_number(rng),
        letting=letting,
        funds=letting.funds,
        additives="\n".join(f"{name}  {work}" for name, work in zip(ADDITIVES, WORK, strict=True)),
        first_priority=", ".join(name[-1] for name in letting.first_priority),
        promoted=letting.priority[1],
        prices=_price_table(letting),
        forms="\n\n".join(_form_notes(letting, form, home) for form in letting.forms),
        portal=_log(letting, by_portal=True),
        counter=_log(letting, by_portal=False),
    )
    award = _award(letting, None)
    aliases = {"ranking.*.bidder": firm_aliases(award.evaluated)}
    aliases["awardee"] = firm_aliases([award.awardee])
    aliases["additives.*"] = {name[-1]: [name] for name in award.selected}
    return replace(
        draft,
        title="Award with additives after bid-day modifications",
        workflow="analysis",
        tier="expert",
        expected=solved.expected,
        wrong=solved.wrong,
        rules={
            "unordered": ["additives"],
            "tolerance": {"ranking.*.evaluated": 0.02, "funds_left": 0.02},
            "aliases": aliases,
        },
    )


def _draw_form(
    rng: random.Random, usual: dict[str, int], level: float, role: Role, names: list[str]
) -> Form:
    prices = {
        line: 100 * round(price * level * (1 if line == BASE else spread(rng, 1.12)) / 100)
        for line, price in usual.items()
    }
    if role.skips_additive:
        del prices[rng.choice(ADDITIVES[1:])]
    elif role.unacknowledged == 1:
        prices[rng.choice(ADDITIVES[1:])] = 0
    firm, officer, estimator = names
    return Form(firm, officer, estimator, prices, frozenset({1, 2} - {role.unacknowledged}))


def _draw(rng: random.Random) -> Letting:
    usual = {BASE: rng.randint(1_800_000, 2_900_000)}
    usual |= {name: rng.randint(70_000, 300_000) for name in ADDITIVES}
    names, signers = firms(rng, len(ROLES)), people(rng, 2 * len(ROLES))
    forms, messages, checks, levels = [], [], {}, bid_levels(rng, len(ROLES))
    for n, role in enumerate(rng.sample(ROLES, len(ROLES))):
        form = _draw_form(rng, usual, levels[n], role, [names[n], *signers[2 * n : 2 * n + 2]])
        forms.append(form)
        messages += draw_messages(rng, form, role)
        if role.pays_by_check:
            checks[form.firm] = sum(form.prices.values()) // 20 + rng.randint(-300, 300)
    first = rng.sample(ADDITIVES, len(ADDITIVES))
    priority = [first[0], first[4], *first[1:4], first[5]]
    available = usual[BASE] + sum(usual.values()) // rng.randint(6, 9)
    design, transfer = rng.randrange(140_000, 260_000, 50), rng.randrange(60_000, 120_000, 1000)
    return Letting(
        forms,
        sorted(messages, key=lambda message: message.minute),
        checks,
        local_months=dict(zip(rng.sample(names, 4), (rng.randint(6, 11), 13, 40, 95), strict=True)),
        first_priority=first,
        priority=priority,
        dependent=priority[rng.randint(3, 5)],
        prerequisite=priority[rng.randint(1, 2)],
        funds=Funds(
            round(available + design - transfer + 80_000, -3),
            design,
            transfer,
            pending=rng.randrange(90_000, 200_000, 5000),
            contingency_percent=rng.randint(4, 7),
            grant_additive=rng.choice(priority[:3]),
            grant_cap=rng.randrange(90_000, 190_000, 5000),
        ),
        utc_offset_hours=rng.randint(5, 7),
    )


def _standing_messages(letting: Letting, form: Form, mistake: Mistake | None) -> list[Message]:
    standing: list[Message] = []
    previous = None
    for message in (m for m in letting.messages if m.firm == form.firm):
        delegated = any(act.delegates for earlier in standing for act in earlier.acts)
        signed = message.signer == form.officer or delegated or mistake == Mistake.ANY_SIGNER
        sealed = mistake == Mistake.PRICES_STATED or not any(a.reveals_price for a in message.acts)
        if signed and sealed and message.minute < DEADLINE_MINUTE:
            if any(act.cancels for act in message.acts) and previous in standing:
                standing.pop()
            standing.append(message)
        previous = message
    return standing


@dataclass(frozen=True)
class Bid:
    prices: dict[str, Decimal]
    offers: list[Offer]

    def total(self, selected: list[str]) -> Decimal:
        deductions = sum(offer.dollars for offer in self.offers if offer.applies(selected))
        return sum((self.prices[name] for name in selected), self.prices[BASE]) - deductions


def _final_bid(letting: Letting, form: Form, mistake: Mistake | None) -> Bid | None:
    """None for a bid that is withdrawn or nonresponsive."""
    acts = [act for message in _standing_messages(letting, form, mistake) for act in message.acts]
    prices = {line: Decimal(price) for line, price in form.prices.items()}
    for act in acts:
        for line, dollars in act.dollars.items():
            prices[line] += dollars
        for line, percent in act.percent_off.items():
            prices[line] *= Decimal(100 - percent) / 100
    acknowledged = 2 in form.acknowledged or any(act.acknowledges == 2 for act in acts)
    secured = form.firm not in letting.checks or 20 * letting.checks[form.firm] >= sum(
        prices.values()
    )
    if not acknowledged or not secured or any(act.withdraws for act in acts):
        return None
    return Bid(prices, [act.offer for act in acts if act.offer and mistake != Mistake.NO_OFFERS])


@dataclass(frozen=True)
class Award:
    selected: list[str]
    totals: dict[str, Decimal]
    # Best first.
    evaluated: dict[str, Decimal]
    funds_left: dict[str, Decimal]

    @property
    def awardee(self) -> str:
        return next((firm for firm in self.evaluated if self.funds_left[firm] >= 0), "")


def _compare(letting: Letting, bids: dict[str, Bid], selected: list[str], *, grant: bool) -> Award:
    funds = letting.funds
    available = funds.appropriated - funds.design_spent + funds.transfer
    totals, evaluated, left = {}, {}, {}
    for firm, bid in bids.items():
        if all(name in bid.prices for name in selected):
            total = totals[firm] = bid.total(selected)
            aided = (
                bid.prices[funds.grant_additive] if funds.grant_additive in selected else Decimal()
            )
            aid = min(aided * Decimal("0.8"), Decimal(funds.grant_cap)) if grant else 0
            left[firm] = available + aid - total * (100 + funds.contingency_percent) / 100
            local = letting.local_months.get(firm, 0) >= 12
            evaluated[firm] = total - local * (total - aided) * Decimal("0.02")
    return Award(selected, totals, dict(sorted(evaluated.items(), key=lambda kv: kv[1])), left)


def _award(letting: Letting, mistake: Mistake | None) -> Award:
    bids = {f.firm: p for f in letting.forms if (p := _final_bid(letting, f, mistake))}
    grant = mistake != Mistake.NO_GRANT
    award = _compare(letting, bids, [], grant=grant)
    for name in letting.priority:
        if name == letting.dependent and letting.prerequisite not in award.selected:
            continue
        larger = _compare(letting, bids, [*award.selected, name], grant=grant)
        if larger.awardee:
            award = larger
        elif mistake == Mistake.NO_SKIPPING:
            break
    return award


def _clear_outcome(letting: Letting) -> bool:
    award = _award(letting, None)
    distinct = {round(amount) for amount in award.evaluated.values()}
    return (
        len(award.selected) >= 2
        and len(distinct) == len(award.evaluated) >= 4
        and list(award.evaluated) != sorted(award.totals, key=lambda firm: award.totals[firm])
        and all(abs(left) > 1 for left in award.funds_left.values())
    )


def _answer(letting: Letting, mistake: Mistake | None) -> Answer:
    award = _award(letting, mistake)
    return {
        "additives": sorted(name[-1] for name in award.selected),
        "ranking": [
            {
                "bidder": firm,
                "total": json_number(award.totals[firm]),
                "evaluated": json_number(amount),
            }
            for firm, amount in award.evaluated.items()
        ],
        "awardee": award.awardee,
        "funds_left": json_number(award.funds_left.get(award.awardee, 0)),
    }


def _price_table(letting: Letting) -> str:
    def cell(price: int | None) -> str:
        return "no bid" if price is None else f"{price:,}" if price else "no charge"

    rows = [(f.firm, *(cell(f.prices.get(n)) for n in (BASE, *ADDITIVES))) for f in letting.forms]
    return fixed_table(("Bidder", "Base", *(name[-1] for name in ADDITIVES)), rows, "<>>>>>>>")


def _form_notes(letting: Letting, form: Form, home: str) -> str:
    addenda = " and ".join(map(str, sorted(form.acknowledged)))
    check = letting.checks.get(form.firm)
    security = f"cashier's check for {money(check, 0)}" if check else "bid bond for 5% of the bid"
    months = letting.local_months.get(form.firm)
    office = f"Office in {home} for {months} months" if months else "No office in the county"
    return (
        f"{form.firm}: signed by {form.officer}, president; contact {form.estimator}, estimator. "
        f"Addenda acknowledged: {addenda}. Security: {security}. {office}."
    )


def _log(letting: Letting, *, by_portal: bool) -> str:
    def stamp(minute: int) -> str:
        hour, rest = divmod(minute, 60)
        return f"{hour + letting.utc_offset_hours}:{rest:02} UTC" if by_portal else clock(minute)

    return "\n\n".join(
        f"[{stamp(m.minute)}] From {m.firm}, signed {m.signer}:\n{' '.join(a.text for a in m.acts)}"
        for m in letting.messages
        if m.by_portal == by_portal
    )
