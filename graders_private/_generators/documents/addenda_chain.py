"""Standard: conform a schedule of items to addenda that amend one another's work."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from typing import Literal

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, county, draw_date, fixed_table, long_date, route
from .._paperwork import Answer, draw_solved, paragraphs, reference_solution, sources_beside

PROMPT = """\
Conform the proposal's schedule of items to its addenda, so that we can update our estimate. \
Answer with one JSON object with these keys:
- changed: a list, in any order, of {"item": item number, "quantity": final quantity} for every \
item of the final schedule that is new or whose quantity differs from the proposal's.
- deleted: a list, in any order, of the numbers of the proposal's items that are not in the final \
schedule.
- item_count: how many items the final schedule has.
Give item numbers as integers."""

ITEMS = {
    2010: ("Clearing and grubbing", "SY"),
    2030: ("Roadway excavation", "CY"),
    2035: ("Subgrade undercut", "CY"),
    2070: ("Borrow", "CY"),
    2090: ("Geotextile separator", "SY"),
    3040: ("Aggregate base, 8 inch", "SY"),
    4010: ("Cold milling, 2 inch", "SY"),
    4020: ("HMA base course", "TON"),
    4030: ("HMA surface course", "TON"),
    4070: ("Tack coat", "GAL"),
    6030: ("Concrete pipe, 18 inch", "LF"),
    6035: ("Concrete pipe, 24 inch", "LF"),
    6050: ("Underdrain, 6 inch", "LF"),
    6060: ("W-beam guardrail", "LF"),
    6080: ("Sidewalk, 4 inch", "SF"),
    6090: ("Curb and gutter", "LF"),
    6270: ("Pavement marking, 4 inch", "LF"),
    6560: ("Silt fence", "LF"),
    6590: ("Turf establishment", "SY"),
}
Action = Literal["set", "increase", "decrease", "delete", "reinstate", "add"]
WORDING: dict[Action, tuple[str, ...]] = {
    "set": ("The quantity of {item} is revised to {amount}.", "For {item}, read {amount}."),
    "increase": ("The quantity of {item} is increased by {amount}.",),
    "decrease": ("The quantity of {item} is reduced by {amount}.",),
    "delete": ("Delete {item}.", "The work under {item} is deleted from the contract."),
    "reinstate": ("The Department reinstates {item}.",),
    "add": ("Add new {item}, with a quantity of {amount}.",),
}
NOTES = (
    "Plan sheet 14 is reissued to correct a benchmark elevation. No quantity changes.",
    "The wage determination is replaced with the current modification.",
    "The soil borings may be examined at the district office.",
    "Lane closures are not allowed during the county fair.",
    "The sign-in sheet of the pre-bid meeting is posted for information.",
)


class Mistake(StrEnum):
    STRAY = "applies another contract's addendum"
    FROM_PROPOSAL = "applies increases to the proposal's quantity"
    REINSTATED_ORIGINAL = "reinstates at the proposal's quantity"


@dataclass(frozen=True)
class Change:
    action: Action
    item: int
    amount: int = 0


@dataclass(frozen=True)
class Facts:
    proposal: dict[int, int]
    addenda: list[list[Change]]
    stray: list[Change]


def generate(rng: random.Random) -> Draft:
    facts, expected, wrong = draw_solved(rng, _draw, _solve, Mistake)
    contract = contract_number(rng)
    rows = [(item, *ITEMS[item], f"{amount:,}") for item, amount in sorted(facts.proposal.items())]
    sources = sources_beside(
        __file__,
        agency=agency(rng),
        contract=contract,
        route=route(rng),
        county=county(rng),
        schedule=fixed_table(("Item", "Description", "Unit", "Quantity"), rows, "<<<>"),
        addenda=_downloads(rng, facts, contract),
    )
    return Draft(
        id="doc-addenda-chain",
        title="Conform a schedule of items to its addenda",
        prompt=PROMPT,
        workflow="documents",
        tier="standard",
        sources=sources,
        expected=expected,
        rules={"unordered": ["changed", "deleted"]},
        solution=reference_solution(__file__),
        wrong=wrong,
    )


def _draw(rng: random.Random) -> Facts:
    new, dropped, *items = rng.sample(list(ITEMS), rng.randint(15, len(ITEMS)))
    proposal = {item: rng.randint(150, 2400) * 10 for item in items}
    twice, back, gone, restored, late, trimmed, untouched = items[:7]

    def near(item: int) -> int:
        return proposal[item] + rng.choice((-5, 5)) * rng.randint(9, 90)

    def step() -> int:
        return rng.randint(8, 80) * 5

    addenda = [
        [
            Change("set", twice, near(twice)),
            Change("set", back, near(back)),
            Change("add", dropped, step()),
            Change("set", restored, near(restored)),
        ],
        [Change("delete", back), Change("add", new, step()), Change("increase", gone, step())],
        [Change("increase", twice, step()), Change("delete", gone), Change("delete", dropped)],
        [
            Change("reinstate", back),
            Change("set", restored, proposal[restored]),
            Change("increase", new, step()),
            Change("decrease", trimmed, step()),
            Change("delete", late),
        ],
    ]
    for item in items[7 : 7 + rng.randint(0, 4)]:
        further = (Change("delete", item), Change("set", item, near(item)))
        rng.choice(addenda).append(rng.choice(further))
    stray = [Change("set", untouched, near(untouched)), Change("delete", trimmed)]
    return Facts(proposal, addenda, stray)


def _solve(facts: Facts, mistake: Mistake | None) -> Answer:
    changes = [change for addendum in facts.addenda for change in addendum]
    quantities, deleted = dict(facts.proposal), set[int]()
    for change in changes + (facts.stray if mistake is Mistake.STRAY else []):
        item = change.item
        if change.action == "delete":
            deleted.add(item)
        elif change.action == "reinstate":
            deleted.remove(item)
            if mistake is Mistake.REINSTATED_ORIGINAL:
                quantities[item] = facts.proposal[item]
        elif change.action in ("set", "add"):
            quantities[item] = change.amount
        else:
            start = quantities | facts.proposal if mistake is Mistake.FROM_PROPOSAL else quantities
            sign = 1 if change.action == "increase" else -1
            quantities[item] = start[item] + sign * change.amount
    final = {item: amount for item, amount in sorted(quantities.items()) if item not in deleted}
    return {
        "changed": [
            {"item": item, "quantity": amount}
            for item, amount in final.items()
            if amount != facts.proposal.get(item)
        ],
        "deleted": sorted(deleted & facts.proposal.keys()),
        "item_count": len(final),
    }


def _downloads(rng: random.Random, facts: Facts, contract: str) -> str:
    first = draw_date(rng, date(2031, 1, 6), date(2033, 9, 1))
    neighbour = contract[:-4] + str((int(contract[-4:]) + 10) % 10_000).zfill(4)
    texts = [
        f"ADDENDUM NO. {number}\nContract {contract if changes is not facts.stray else neighbour}\n"
        f"Issued {long_date(first + timedelta(weeks=number, days=-first.weekday()))}\n\n"
        f"{_addendum_body(rng, changes, NOTES[number - 1])}"
        for number, changes in enumerate([*facts.addenda, facts.stray], 1)
    ]
    rng.shuffle(texts)
    return "\n".join(
        f"=== download-{letter}.txt\n{text}" for letter, text in zip("abcde", texts, strict=True)
    )


def _addendum_body(rng: random.Random, changes: list[Change], note: str) -> str:
    sentences = [note]
    for change in changes:
        description, unit = ITEMS[change.item]
        item, amount = f"Item {change.item} ({description})", f"{change.amount:,} {unit}"
        sentences.append(rng.choice(WORDING[change.action]).format(item=item, amount=amount))
    rng.shuffle(sentences)
    numbered = [f"{number}. {sentence}" for number, sentence in enumerate(sentences, 1)]
    return paragraphs([*numbered, "Acknowledge this addendum on the proposal form."])
