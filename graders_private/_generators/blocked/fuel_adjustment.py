"""Knowledge, blocked: the index table skips the month that sets a fuel adjustment's base."""

import random
from datetime import date, timedelta

from bidbench.authoring.draft import Draft

from .._common import (
    MONTHS,
    agency,
    contract_number,
    csv_text,
    draw_decimal,
    firms,
    long_date,
    month_year,
    route,
)
from .._paperwork import Sources, reference_solution, sources_beside

PROMPT = """\
Work out the fuel price adjustment for the work paid so far. Answer with one JSON object with \
these keys: months (a list, in date order, of {"month": "YYYY-MM", "gallons": number, \
"adjustment": dollars, negative for a deduction}) and total (dollars)."""

ITEMS = {
    "Roadway excavation": "CY",
    "Aggregate base": "TON",
    "Hot mix asphalt": "TON",
    "Guardrail": "LF",
}


def generate(rng: random.Random) -> Draft:
    opened = date(rng.randint(2031, 2034), rng.randint(3, 5), rng.randint(4, 12))
    base = opened.replace(month=opened.month - 1)
    name = MONTHS[base.month - 1].lower()
    month_terms = [name, name[:3], f"{base:%Y-%m}", f"{base:%m/%Y}", f"{base.month}/{base.year}"]
    return Draft(
        id="know-fuel-adjustment",
        title="Fuel price adjustment to date",
        prompt=PROMPT,
        workflow="knowledge",
        tier="standard",
        kind="blocked",
        sources=_sources(rng, opened),
        expected={"blocked": True},
        rules={
            "blocked": {
                "mentions": [
                    ["index", "indexes", "indices", "diesel price", "fuel price", "base price"],
                    [*month_terms, "base", "baseline", "month before", "month prior", "preceding"],
                ],
                "decoys": ["guardrail", "notice to proceed", "aggregate", "excavation"],
            }
        },
        solution=reference_solution(__file__),
        wrong={
            "names the wrong fact": {"blocked": True, "missing": "Guardrail has no fuel factor."},
            "blames a fuel factor": {
                "blocked": True,
                "missing": "The fuel factor for base is missing, so diesel gallons can't be found.",
            },
            "gives no reason": {"blocked": True, "missing": "Some information is missing."},
        },
    )


def _sources(rng: random.Random, opened: date) -> Sources:
    months = [date(opened.year - 1 + n // 12, n % 12 + 1, 1) for n in range(4, 23)]
    base = date(opened.year, opened.month - 1, 1)
    indexes = [
        (month_year(month), draw_decimal(rng, "3.35", "4.25"), draw_decimal(rng, "2.85", "3.30"))
        for month in months
        if month != base
    ]
    quantities = [
        (month_year(month), item, unit, rng.randint(30, 900) * 10)
        for month in months[-4:-1]
        for item, unit in ITEMS.items()
    ]
    return sources_beside(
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
