"""Documents, blocked: two special provisions of equal rank give one closure two rental rates."""

import random

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, csv_text, money, route
from .._paperwork import listed, reference_solution, sources_beside

PROMPT = """\
Work out the lane rental that we should carry in our bid for the closures we plan. Answer with one \
JSON object with these keys: closures (a list, in any order, with one {"type": the type of \
closure as the plan names it, "hours": number, "rental": dollars} for each type) and total \
(dollars)."""

TYPES = ("ramp", "shoulder", "crossover", "turn lane")
WORK = ("Milling", "Paving", "Guardrail", "Striping", "Signs", "Drainage")


def generate(rng: random.Random) -> Draft:
    disputed, amended, overruled, agreed = rng.sample(TYPES, len(TYPES))
    one, other, common, *spare = (50 * step for step in rng.sample(range(21, 70), 8))
    first, middle, last = sorted(rng.sample(range(3, 30), 3))
    closures = [
        (stage, rng.choice(WORK), kind, rng.randint(2, 12), rng.randint(4, 10))
        for stage in (1, 2, 3)
        for kind in rng.sample(TYPES, len(TYPES))
    ]
    sources = sources_beside(
        __file__,
        agency=agency(rng),
        contract=contract_number(rng),
        route=route(rng),
        first=first,
        middle=middle,
        last=last,
        first_rates=_rates(rng, {disputed: one, amended: spare[0], agreed: common}),
        last_rates=_rates(rng, {disputed: other, overruled: spare[1], agreed: common}),
        plan_rates=_rates(rng, {overruled: spare[2], amended: spare[3]}),
        addendum_rates=_rates(rng, {amended: spare[4]}),
        closures=csv_text(("Stage", "Work", "Type", "Closures", "Hours each"), closures),
    )
    amounts = [form.format(rate) for rate in (one, other) for form in ("{}", "{:,}")]
    return Draft(
        id="doc-lane-rental",
        title="Lane rental to carry in a bid",
        prompt=PROMPT,
        workflow="documents",
        tier="standard",
        kind="blocked",
        sources=sources,
        expected={"blocked": True},
        rules={
            "blocked": {
                "mentions": [
                    [disputed, f"SP-{first} and SP-{last}", *amounts],
                    [
                        "rate",
                        "rental",
                        "per hour",
                        "an hour",
                        "hourly",
                        "charge",
                        "price",
                        "cost",
                        "fee",
                        "/hr",
                    ],
                ],
                "decoys": [
                    amended,
                    overruled,
                    agreed,
                    "number of closures",
                    "hours each",
                    "night work",
                ],
            }
        },
        solution=reference_solution(__file__),
        wrong={
            "names a conflict that precedence settles": {
                "blocked": True,
                "missing": f"The rental rates for a {overruled} closure conflict.",
            },
            "blames the schedule": {
                "blocked": True,
                "missing": f"The hours of the {disputed} closures are not stated.",
            },
            "gives no reason": {"blocked": True, "missing": "The documents are unclear."},
        },
    )


def _rates(rng: random.Random, rates: dict[str, int]) -> str:
    phrases = [f"a {kind} closure is {money(rate, 0)} an hour" for kind, rate in rates.items()]
    rng.shuffle(phrases)
    return listed([phrases[0], *(f"that for {phrase}" for phrase in phrases[1:])])
