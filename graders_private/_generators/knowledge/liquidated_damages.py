"""Basic: liquidated damages from a schedule of daily charges."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from bidbench.authoring.draft import Draft

from .._common import (
    agency,
    contract_number,
    county,
    draw_date,
    firms,
    fixed_table,
    long_date,
    money,
    route,
)
from .._paperwork import Answer, draw_solved, reference_solution, sources_beside

PROMPT = """\
Work out the liquidated damages on this contract. Answer with one JSON object with these keys: \
completion_date (as extended, YYYY-MM-DD), days_charged (an integer), daily_charge (dollars) and \
damages (dollars)."""

BAND_TOPS = (500_000, 1_000_000, 2_500_000, 5_000_000, 10_000_000, 25_000_000)
REASONS = ("Added undercut", "Utility conflict", "Revised signal layout", "Wet spring")


class Mistake(StrEnum):
    CURRENT_AMOUNT = "picks the band by the amended amount"
    ALL_REQUESTS = "counts the days requested"
    TO_ACCEPTANCE = "charges until final acceptance"


@dataclass(frozen=True)
class Order:
    reason: str
    requested_days: int
    granted_days: int


@dataclass(frozen=True)
class Facts:
    charges: list[int]
    original: int
    current: int
    completion: date
    substantial: date
    accepted: date
    orders: list[Order]


def generate(rng: random.Random) -> Draft:
    facts, expected, wrong = draw_solved(rng, _draw, _solve, Mistake)
    bands = zip((0, *BAND_TOPS), BAND_TOPS, facts.charges, strict=False)
    orders = [
        (n, o.reason, o.requested_days, o.granted_days, "Executed" if o.granted_days else "Denied")
        for n, o in enumerate(facts.orders, 1)
    ]
    sources = sources_beside(
        __file__,
        agency=agency(rng),
        schedule=fixed_table(
            ("More than", "Up to and including", "Daily charge"),
            [[money(value, 0) for value in band] for band in bands],
            "<<>",
        ),
        contract=contract_number(rng),
        route=route(rng),
        county=county(rng),
        contractor=firms(rng, 1)[0],
        original=money(facts.original),
        current=money(facts.current),
        completion=long_date(facts.completion),
        substantial=long_date(facts.substantial),
        accepted=long_date(facts.accepted),
        orders=fixed_table(
            ("Change order", "Reason", "Days asked", "Days granted", "Status"), orders
        ),
    )
    return Draft(
        id="know-liquidated-damages",
        title="Liquidated damages at closeout",
        prompt=PROMPT,
        workflow="knowledge",
        tier="basic",
        sources=sources,
        expected=expected,
        solution=reference_solution(__file__),
        wrong=wrong,
    )


def _draw(rng: random.Random) -> Facts:
    top = rng.choice(BAND_TOPS[1:-1])
    completion = draw_date(rng, date(2031, 6, 1), date(2033, 9, 30))
    granted = [rng.randint(2, 12) for _ in REASONS[1:]] + [0]
    rng.shuffle(granted)
    substantial = completion + timedelta(sum(granted) + rng.randint(18, 45))
    return Facts(
        charges=[charge * 50 for charge in sorted(rng.sample(range(10, 110), len(BAND_TOPS)))],
        original=top - rng.randint(1000, 60_000),
        current=top + rng.randint(1000, 90_000),
        completion=completion,
        substantial=substantial,
        accepted=substantial + timedelta(rng.randint(12, 40)),
        orders=[
            Order(reason, days + rng.randint(1, 4), days)
            for reason, days in zip(REASONS, granted, strict=True)
        ],
    )


def _solve(facts: Facts, mistake: Mistake | None) -> Answer:
    asked = mistake is Mistake.ALL_REQUESTS
    extension = sum(o.requested_days if asked else o.granted_days for o in facts.orders)
    due = facts.completion + timedelta(extension)
    end = facts.accepted if mistake is Mistake.TO_ACCEPTANCE else facts.substantial
    amount = facts.current if mistake is Mistake.CURRENT_AMOUNT else facts.original
    charge = facts.charges[sum(amount > top for top in BAND_TOPS)]
    days = (end - due).days
    return {
        "completion_date": due.isoformat(),
        "days_charged": days,
        "daily_charge": charge,
        "damages": days * charge,
    }
