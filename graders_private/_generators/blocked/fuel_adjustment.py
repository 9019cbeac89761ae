"""A fuel adjustment, whose index table skips the base month or a month of work."""

import random
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from bidbench.authoring.draft import Draft

from .._common import (
    agency,
    contract_number,
    csv_text,
    draw_decimal,
    firms,
    long_date,
    month_year,
    route,
)
from .._paperwork import json_number, reference_solution, sources_beside
from ._gaps import blocked

PROMPT = """\
Work out the fuel price adjustment for the work paid so far. Answer with one JSON object with \
these keys: months (a list, in date order, of {"month": "YYYY-MM", "gallons": number, \
"adjustment": dollars, negative for a deduction}) and total (dollars)."""

# Each item's unit, and its gallons per unit in the provision.
ITEMS = {
    "Roadway excavation": ("CY", Decimal("0.50")),
    "Aggregate base": ("TON", Decimal("0.65")),
    "Hot mix asphalt": ("TON", Decimal("2.50")),
    "Guardrail": ("LF", Decimal(0)),
}
INDEX = "index"
FACTS = {INDEX: ("indices", "diesel", "fuel price"), "factor": (), "quantity paid": ()}
MONTH_COUNT = 19

# Month to item to the quantity paid.
Paid = dict[date, dict[str, int]]


def generate(rng: random.Random) -> Draft:
    return _case(rng, solvable=False)


def twin(rng: random.Random) -> Draft:
    return _case(rng, solvable=True)


def _case(rng: random.Random, solvable: bool) -> Draft:
    first = rng.randrange(2030 * 12, 2034 * 12)
    months = [date(n // 12, n % 12 + 1, 1) for n in range(first, first + MONTH_COUNT)]
    place = rng.randint(5, 9)
    base, opened = months[place], months[place + 1].replace(day=rng.randint(4, 12))
    paid = {
        # In twenties, so that every adjustment is a whole number of cents.
        month: {item: rng.randint(15, 450) * 20 for item in ITEMS}
        for month in months[-5:-1]
    }
    prices = {
        m: (draw_decimal(rng, "3.35", "4.25"), draw_decimal(rng, "2.85", "3.30")) for m in months
    }
    lacking = rng.choice([base, base, base, *paid])
    # Either way the table skips two months, so that a hole in it settles nothing.
    idle = rng.sample([month for month in months[1:-1] if month not in (base, *paid)], 2)
    skipped = idle if solvable else [idle[0], lacking]
    draft = _written(rng, opened, paid, {m: p for m, p in prices.items() if m not in skipped})
    if solvable:
        return replace(
            draft, expected=_adjustments(paid, {m: p[0] for m, p in prices.items()}, base)
        )
    return blocked(
        draft, FACTS, INDEX, [_spellings(month) for month in months], months.index(lacking)
    )


def _spellings(month: date) -> list[str]:
    name = month_year(month)
    return list(dict.fromkeys([name, f"{name[:3]} {month.year}", f"{month:%Y-%m}"]))


def _adjustments(paid: Paid, diesel: dict[date, Decimal], base: date) -> dict[str, object]:
    gallons = {
        month: sum((ITEMS[item][1] * quantity for item, quantity in work.items()), Decimal())
        for month, work in paid.items()
    }
    dollars = {month: used * (diesel[month] - diesel[base]) for month, used in gallons.items()}
    return {
        "months": [
            {
                "month": f"{m:%Y-%m}",
                "gallons": int(gallons[m]),
                "adjustment": json_number(dollars[m]),
            }
            for m in paid
        ],
        "total": json_number(sum(dollars.values(), Decimal())),
    }


def _written(
    rng: random.Random, opened: date, paid: Paid, posted: dict[date, tuple[Decimal, Decimal]]
) -> Draft:
    indexes = [(month_year(month), *prices) for month, prices in posted.items()]
    quantities = [
        (month_year(month), item, ITEMS[item][0], quantity)
        for month, work in paid.items()
        for item, quantity in work.items()
    ]
    sources = sources_beside(
        __file__,
        agency=agency(rng),
        contract=contract_number(rng),
        route=route(rng),
        contractor=firms(rng, 1)[0],
        advertised=long_date(opened - timedelta(28)),
        opened=long_date(opened),
        awarded=long_date(opened + timedelta(30)),
        proceed=long_date(opened + timedelta(49)),
        indexes=csv_text(("Month", "Diesel $/gal", "Gasoline $/gal"), indexes),
        quantities=csv_text(("Month", "Item", "Unit", "Quantity paid"), quantities),
    )
    return Draft(
        id="know-fuel-adjustment",
        title="Fuel price adjustment to date",
        prompt=PROMPT,
        workflow="knowledge",
        tier="standard",
        sources=sources,
        solution=reference_solution(__file__),
    )
