"""Advanced: count DBE participation by each firm's real role, and compare it with the goal."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from bidbench.authoring.draft import Draft

from .._common import (
    agency,
    contract_number,
    csv_text,
    draw_date,
    firm_aliases,
    firms,
    fixed_table,
    long_date,
    money,
    us_date,
)
from .._paperwork import (
    Answer,
    Sources,
    draw_solved,
    paragraphs,
    reference_solution,
    sources_beside,
)

PROMPT = """\
Check our DBE commitments against the contract goal. Answer with one JSON object with these keys, \
all amounts in dollars:
- credits: a list, in any order, of {"firm": name, "credit": amount}, with one entry for the firm \
that heads each numbered commitment, even if its credit is 0.
- total_credit: their sum.
- goal_amount: the goal.
- shortfall: the goal less the total credit, or 0 if the goal is met."""


class Role(StrEnum):
    """Each value is the wording of a commitment. `part` and `extra` differ in meaning by role."""

    SUBLETS_OUT = (
        "Subcontract of {amount} for curb and sidewalk. It will sublet {part} of sawing (code 490) "
        "to {other}, and buy {extra} of concrete from an independent plant."
    )
    SUBLETS_TO_DBE = (
        "Subcontract of {amount} for storm drainage. It will sublet {part} of sawing (code 490) to "
        "{other}, and buy {extra} of bedding stone from {affiliate}, delivered."
    )
    PASSES_THROUGH = (
        "Subcontract of {amount} for pavement repair. It will sublet {part} of sawing (code 490) "
        "to {other}, and manage the work."
    )
    PLAIN = "Subcontract of {amount}, all of it performed by its own crews."
    MANUFACTURER = "Will cast {amount} of inlets and manholes at its own plant."
    DEALER = "Will deliver {amount} of geotextile, made by others, out of its own warehouse stock."
    DISTRIBUTOR = (
        "Calls itself a regular dealer. Will buy and resell to us {amount} of pipe, shipped "
        "straight from the mill at its own risk."
    )
    BROKER = (
        "Calls itself a supplier. Will arrange {amount} of reinforcing steel, which the mill sells "
        "directly to us, for a separate fee of {extra}."
    )
    TRUCKER = (
        "Hauling worth {amount}: {part} by its own trucks, {extra} by trucks leased from a "
        "certified DBE hauler, and the rest by trucks leased from non-DBEs, on which its fee is "
        "5 percent of that hauling's value."
    )
    VENTURE = (
        "Owns 51 percent of a joint venture with a non-DBE that holds a {amount} subcontract for "
        "retaining walls. Its own forces will perform {part} of that."
    )


CODES = dict(zip(Role, (410, 420, 430, 440, 510, 520, 530, 540, 610, 450), strict=True))
SAWING_CODE = 490


class Mistake(StrEnum):
    SELF_DESCRIBED = "counts every supplier as a regular dealer"
    ANY_LISTED = "counts any firm in the directory"
    ALL_TRUCKS = "counts all leased trucks"
    WHOLE_BID = "applies the goal to the whole bid"


@dataclass(frozen=True)
class Listing:
    firm: str
    code: int
    certified: date
    removed: date | None = None


@dataclass(frozen=True)
class Commitment:
    listing: Listing
    role: Role
    amount: int
    part: int
    extra: int
    lower_tier: Listing


@dataclass(frozen=True)
class Facts:
    opening: date
    prime: str
    affiliate: str
    work: int
    allowances: tuple[int, int]
    goal_percent: int
    dealer_percent: int
    distributor_percent: int
    commitments: list[Commitment]
    directory: list[Listing]


def generate(rng: random.Random) -> Draft:
    facts, expected, wrong = draw_solved(rng, _draw, _solve, Mistake)
    aliases = firm_aliases(commitment.listing.firm for commitment in facts.commitments)
    return Draft(
        id="know-dbe-credit",
        title="DBE credit against the contract goal",
        prompt=PROMPT,
        workflow="knowledge",
        tier="advanced",
        sources=_sources(rng, facts),
        expected=expected,
        rules={"unordered": ["credits"], "aliases": {"credits.*.firm": aliases}},
        solution=reference_solution(__file__),
        wrong=wrong,
    )


def _draw(rng: random.Random) -> Facts:
    day = draw_date(rng, date(2031, 2, 1), date(2033, 10, 1))
    opening = day + timedelta(2 - day.weekday())
    names = firms(rng, 30, ("Services", "Enterprises", "Industries", "Group"))

    def listing(code: int) -> Listing:
        return Listing(names.pop(), code, opening - timedelta(rng.randint(90, 2500)))

    sawyer, lookalike = listing(SAWING_CODE), listing(SAWING_CODE - 10)
    soon, plain, long_ago = timedelta(rng.randint(2, 12)), CODES[Role.PLAIN], date(2026, 3, 9)
    listed = [(listing(CODES[role]), role) for role in Role if role is not Role.PLAIN] + [
        (Listing(names.pop(), plain, opening + soon), Role.PLAIN),
        (Listing(names.pop(), plain, long_ago, opening + soon), Role.PLAIN),
        (Listing(names.pop(), plain, long_ago, opening - soon), Role.PLAIN),
        (listing(plain + 30), Role.PLAIN),
    ]
    rng.shuffle(listed)
    commitments = [
        _commitment(rng, entry, role, lookalike if role is Role.SUBLETS_OUT else sawyer)
        for entry, role in listed
    ]
    bystanders = [listing(rng.choice(list(CODES.values()))) for _ in range(12)]
    return Facts(
        opening=opening,
        prime=names.pop(),
        affiliate=names.pop(),
        work=rng.randint(70_000, 95_000) * 100,
        allowances=(rng.randint(10, 40) * 5000, rng.randint(4, 20) * 5000),
        goal_percent=rng.randint(9, 12),
        dealer_percent=rng.choice((60, 65)),
        distributor_percent=rng.choice((35, 40)),
        commitments=commitments,
        directory=[entry for entry, _ in listed] + [sawyer, lookalike, *bystanders],
    )


def _commitment(rng: random.Random, entry: Listing, role: Role, lower_tier: Listing) -> Commitment:
    amount = rng.randint(400, 1900) * 100
    percent = rng.randint(73, 85) if role is Role.PASSES_THROUGH else rng.randint(14, 30)
    part, extra = (amount * share // 10_000 * 100 for share in (percent, rng.randint(4, 11)))
    return Commitment(entry, role, amount, part, extra, lower_tier)


def _solve(facts: Facts, mistake: Mistake | None) -> Answer:
    credits = {c.listing.firm: _credit(facts, c, mistake) for c in facts.commitments}
    base = facts.work + (sum(facts.allowances) if mistake is Mistake.WHOLE_BID else 0)
    goal, total = base * facts.goal_percent // 100, sum(credits.values())
    return {
        "credits": [{"firm": firm, "credit": credit} for firm, credit in credits.items()],
        "total_credit": total,
        "goal_amount": goal,
        "shortfall": max(0, goal - total),
    }


def _credit(facts: Facts, commitment: Commitment, mistake: Mistake | None) -> int:
    entry, role = commitment.listing, commitment.role
    amount, part, extra = commitment.amount, commitment.part, commitment.extra
    current = entry.certified <= facts.opening < (entry.removed or date.max)
    if not (current and entry.code == CODES[role]) and mistake is not Mistake.ANY_LISTED:
        return 0
    if mistake is Mistake.SELF_DESCRIBED and role in (Role.DISTRIBUTOR, Role.BROKER):
        role = Role.DEALER
    matched = amount if mistake is Mistake.ALL_TRUCKS else min(amount, 2 * (part + extra))
    return {
        Role.SUBLETS_OUT: amount - part,
        Role.SUBLETS_TO_DBE: amount - extra,
        Role.PASSES_THROUGH: 0,
        Role.PLAIN: amount,
        Role.MANUFACTURER: amount,
        Role.DEALER: amount * facts.dealer_percent // 100,
        Role.DISTRIBUTOR: amount * facts.distributor_percent // 100,
        Role.BROKER: extra,
        Role.TRUCKER: matched + (amount - matched) // 20,
        Role.VENTURE: part,
    }[role]


def _sources(rng: random.Random, facts: Facts) -> Sources:
    mobilization = facts.work // 2000 * 100
    summary = {
        "Roadway and structure items": facts.work - mobilization,
        "Mobilization": mobilization,
        "Force account (fixed allowance)": facts.allowances[0],
        "Price adjustments (fixed allowance)": facts.allowances[1],
        "Total bid": facts.work + sum(facts.allowances),
    }
    directory = [
        (e.firm, e.code, us_date(e.certified), us_date(e.removed) if e.removed else "")
        for e in sorted(facts.directory, key=lambda entry: entry.firm)
    ]
    return sources_beside(
        __file__,
        agency=agency(rng),
        year=facts.opening.year,
        goal=facts.goal_percent,
        dealer=facts.dealer_percent,
        distributor=facts.distributor_percent,
        contract=contract_number(rng),
        opening=long_date(facts.opening),
        prime=facts.prime,
        affiliate=facts.affiliate,
        summary=fixed_table(("Part", "Amount"), [(k, money(v)) for k, v in summary.items()], "<>"),
        commitments=paragraphs(
            f"{n}. {c.listing.firm} (work code {CODES[c.role]}). "
            + c.role.value.format(
                amount=money(c.amount, 0),
                part=money(c.part, 0),
                extra=money(c.extra, 0),
                other=c.lower_tier.firm,
                affiliate=facts.affiliate,
            )
            for n, c in enumerate(facts.commitments, 1)
        ),
        directory=csv_text(
            ("Firm", "Certified work code", "Certified on", "Removed on"), directory
        ),
    )
