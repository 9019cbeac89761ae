"""Lane rental, where one type of closure has two rates of equal rank, or has none."""

import random
from dataclasses import replace

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, csv_text, money, route
from .._paperwork import listed, reference_solution, sources_beside
from ._gaps import blocked

PROMPT = """\
Work out the lane rental that we should carry in our bid for the closures we plan. Answer with one \
JSON object with these keys: closures (a list, in any order, with one {"type": the type of \
closure as the plan names it, "hours": number, "rental": dollars} for each type) and total \
(dollars)."""

TYPES = (
    "ramp",
    "shoulder",
    "crossover",
    "turn lane",
    "sidewalk",
    "bike path",
    "frontage road",
    "median",
    "bus bay",
    "bridge deck",
    "driveway",
    "truck apron",
)
WORK = ("Milling", "Paving", "Guardrail", "Striping", "Signs", "Drainage")
RATE = "rate"
FACTS = {
    RATE: ("rental", "per hour", "an hour", "hourly", "charge", "price", "cost", "fee", "/hr"),
    "number of closures": (),
    "hours each": (),
}


def generate(rng: random.Random) -> Draft:
    return _case(rng, solvable=False)


def twin(rng: random.Random) -> Draft:
    return _case(rng, solvable=True)


def _case(rng: random.Random, solvable: bool) -> Draft:
    types = rng.sample(TYPES, 6)
    lacking, amended, overruled, agreed, unplanned, other_unplanned = types
    one, other, common, *spare = (50 * step for step in rng.sample(range(21, 70), 10))
    has_two_rates = rng.random() < 0.6
    first, middle, last = sorted(rng.sample(range(3, 30), 3))
    closures = [
        (stage, rng.choice(WORK), kind, rng.randint(2, 12), rng.randint(4, 10))
        for stage in (1, 2, 3)
        for kind in rng.sample(types[:4], 4)
    ]
    # A closure that we don't plan has two rates as well, so that a conflict settles nothing.
    subject = lacking if solvable or has_two_rates else other_unplanned
    early = {subject: one, amended: spare[0], agreed: common, unplanned: spare[5]}
    late = {subject: one if solvable else other, overruled: spare[1], agreed: common}
    sources = sources_beside(
        __file__,
        agency=agency(rng),
        contract=contract_number(rng),
        route=route(rng),
        first=first,
        middle=middle,
        last=last,
        first_rates=_rates(rng, early),
        last_rates=_rates(rng, late | {unplanned: spare[6]}),
        plan_rates=_rates(rng, {overruled: spare[2], amended: spare[3]}),
        addendum_rates=_rates(rng, {amended: spare[4]}),
        closures=csv_text(("Stage", "Work", "Type", "Closures", "Hours each"), closures),
    )
    draft = Draft(
        id="doc-lane-rental",
        title="Lane rental to carry in a bid",
        prompt=PROMPT,
        workflow="documents",
        tier="standard",
        sources=sources,
        solution=reference_solution(__file__),
    )
    if not solvable:
        return blocked(draft, FACTS, RATE, [(kind,) for kind in TYPES], TYPES.index(lacking))
    rates = {lacking: one, amended: spare[4], overruled: spare[1], agreed: common}
    hours = {kind: sum(c[3] * c[4] for c in closures if c[2] == kind) for kind in rates}
    rows = [{"type": k, "hours": hours[k], "rental": hours[k] * rates[k]} for k in sorted(rates)]
    return replace(
        draft,
        expected={"closures": rows, "total": sum(hours[kind] * rates[kind] for kind in rates)},
        rules={"unordered": ["closures"]},
    )


def _rates(rng: random.Random, rates: dict[str, int]) -> str:
    phrases = [f"a {kind} closure is {money(rate, 0)} an hour" for kind, rate in rates.items()]
    rng.shuffle(phrases)
    return listed([phrases[0], *(f"that for {phrase}" for phrase in phrases[1:])])
