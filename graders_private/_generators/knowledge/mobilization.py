"""Standard: stepped mobilization payments, capped by a share of the contract."""

import random
from dataclasses import dataclass
from enum import StrEnum

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, firms, fixed_table, money, route
from .._paperwork import Answer, draw_solved, reference_solution, require, sources_beside

PROMPT = """\
We need the mobilization payments for our cash-flow forecast. Answer with one JSON object with \
these keys: payments (a list of the dollars paid for Mobilization on each estimate, in estimate \
order, with 0 where nothing is paid) and held (the dollars of the item still unpaid after the \
last estimate listed)."""


class Mistake(StrEnum):
    STORED = "counts stored materials as progress"
    WHOLE_CONTRACT = "measures progress against the whole contract"
    UNCAPPED = "ignores the share of the contract"


@dataclass(frozen=True)
class Step:
    progress_percent: int
    item_percent: int
    contract_percent: int


@dataclass(frozen=True)
class Estimate:
    bid_items: int
    change_orders: int
    stored: int


@dataclass(frozen=True)
class Facts:
    original: int
    item: int
    steps: list[Step]
    estimates: list[Estimate]


def generate(rng: random.Random) -> Draft:
    facts, expected, wrong = draw_solved(rng, _draw, _solve, Mistake)
    changes = sum(estimate.change_orders for estimate in facts.estimates) + 21_500
    sources = sources_beside(
        __file__,
        agency=agency(rng),
        steps=fixed_table(
            ("Progress", "Share of the item", "Share of original contract amount"),
            [
                (f"{step.progress_percent}%", f"{step.item_percent}%", f"{step.contract_percent}%")
                for step in facts.steps
            ],
        ),
        contract=contract_number(rng),
        route=route(rng),
        contractor=firms(rng, 1)[0],
        original=money(facts.original),
        item=money(facts.item),
        changes=money(changes),
        current=money(facts.original + changes),
        estimates=fixed_table(
            ("Estimate", "Bid item work", "Change order work", "Stored material advances"),
            [
                (n, money(e.bid_items), money(e.change_orders), money(e.stored))
                for n, e in enumerate(facts.estimates, 1)
            ],
            "<>>>",
        ),
    )
    return Draft(
        id="know-mobilization",
        title="Mobilization payments by estimate",
        prompt=PROMPT,
        workflow="knowledge",
        tier="standard",
        sources=sources,
        expected=expected,
        solution=reference_solution(__file__),
        wrong=wrong,
    )


def _draw(rng: random.Random) -> Facts:
    original = rng.randint(25_000, 90_000) * 100
    progress = rng.choice(((5, 10, 15, 25), (4, 10, 18, 25), (5, 12, 20, 30), (4, 14, 22, 28)))
    pace = rng.randint(15, 24)
    shares = zip(progress, (25, 50, 75, 100), (4, 6, 8, 10), strict=True)
    return Facts(
        original=original,
        item=original * rng.randint(108, 135) // 1_000_000 * 1000,
        steps=[Step(*share) for share in shares],
        estimates=[
            Estimate(
                bid_items=rng.randint(original // 150, original // (pace if n else 12)),
                change_orders=rng.choice((0, 0, rng.randint(4000, 40_000))),
                stored=rng.choice((0, rng.randint(30_000, 140_000))),
            )
            for n in range(8)
        ],
    )


def _solve(facts: Facts, mistake: Mistake | None) -> Answer:
    base = facts.original - (0 if mistake is Mistake.WHOLE_CONTRACT else facts.item)
    work, payments = 0, list[int]()
    for estimate in facts.estimates:
        work += estimate.bid_items + estimate.change_orders
        work += estimate.stored if mistake is Mistake.STORED else 0
        # Progress rounded to a tenth of a percent must reach the same steps.
        require(all(abs(work * 100 / base - s.progress_percent) > 0.06 for s in facts.steps))
        reached = [step for step in facts.steps if work * 100 >= step.progress_percent * base]
        due = _due(facts, reached[-1], mistake) if reached else 0
        payments.append(due - sum(payments))
    return {"payments": payments, "held": facts.item - sum(payments)}


def _due(facts: Facts, step: Step, mistake: Mistake | None) -> int:
    of_item = facts.item * step.item_percent // 100
    of_contract = facts.original * step.contract_percent // 100
    return of_item if mistake is Mistake.UNCAPPED else min(of_item, of_contract)
