"""Basic: guardrail pay lengths across station equations, less end treatments."""

import math
import random
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, draw_decimal, fixed_table, route
from .._paperwork import Answer, draw_solved, from_template, json_number
from ._stations import equation, station

PANEL_FT = Decimal("12.5")
TREATMENT_FT = {"Type T": Decimal(50), "Type F": Decimal("37.5"), "Type A": Decimal("6.25")}


class Mistake(StrEnum):
    NO_EQUATIONS = "subtracts stations without the equations"
    NO_DEDUCTION = "pays rail through the end treatments"
    EXISTING = "counts the run that stays in place"


@dataclass(frozen=True)
class Run:
    name: str
    side: str
    begin_ft: Decimal
    end_ft: Decimal
    treatments: tuple[str, str]
    back_ahead_ft: tuple[Decimal, Decimal] | None
    existing: bool


def generate(rng: random.Random) -> Draft:
    solved = draw_solved(rng, _draw, _answer, Mistake, sound=_clear_of_panel_edges)
    runs = solved.facts
    header = ("Run", "Side", "Begin Sta.", "End Sta.", "Begin treatment", "End treatment", "Notes")
    draft = from_template(
        __file__,
        id="take-guardrail-runs",
        agency=agency(rng).upper(),
        contract=contract_number(rng),
        route=route(rng).upper(),
        schedule=fixed_table(header, [_row(rng, run) for run in runs]),
        equations="\n".join(equation(*run.back_ahead_ft) for run in runs if run.back_ahead_ft),
    )
    return replace(
        draft,
        title="Guardrail pay lengths",
        workflow="takeoffs",
        tier="basic",
        expected=solved.expected,
        wrong=solved.wrong,
        rules={"unordered": ["runs"]},
    )


def _draw(rng: random.Random) -> list[Run]:
    first = rng.randint(1, 12)
    numbers = range(first, first + rng.randint(4, 7))
    overlap, gap, existing = rng.sample(numbers, 3)
    runs = []
    end = Decimal(rng.randint(1000, 9000))
    for number in numbers:
        begin = end + draw_decimal(rng, 300, 1500)
        back = begin + draw_decimal(rng, 160, 320)
        ahead = back + {overlap: -1, gap: 1}.get(number, 0) * draw_decimal(rng, 30, 120)
        end = max(back, ahead) + draw_decimal(rng, 90, 400)
        treatments = (rng.choice(("Type T", "Type F")), rng.choice(list(TREATMENT_FT)))
        jump = (back, ahead) if back != ahead else None
        side = rng.choice(("LT", "RT"))
        runs.append(Run(f"GR-{number}", side, begin, end, treatments, jump, number == existing))
    return runs


def _panels(run: Run, mistake: Mistake | None) -> Decimal:
    length = run.end_ft - run.begin_ft
    if run.back_ahead_ft and mistake != Mistake.NO_EQUATIONS:
        length += run.back_ahead_ft[0] - run.back_ahead_ft[1]
    if mistake != Mistake.NO_DEDUCTION:
        length -= sum(TREATMENT_FT[name] for name in run.treatments)
    return length / PANEL_FT


def _clear_of_panel_edges(runs: list[Run]) -> bool:
    return all(_panels(run, None) % 1 for run in runs)


def _answer(runs: list[Run], mistake: Mistake | None) -> Answer:
    lengths = {
        run.name: math.ceil(_panels(run, mistake)) * PANEL_FT
        for run in runs
        if not run.existing or mistake == Mistake.EXISTING
    }
    return {
        "runs": [{"run": name, "pay_length_ft": json_number(ft)} for name, ft in lengths.items()],
        "total_ft": json_number(sum(lengths.values())),
    }


def _row(rng: random.Random, run: Run) -> tuple[str, ...]:
    note = "(b)" if run.existing else rng.choice(("(a)", "(c)", ""))
    return (run.name, run.side, station(run.begin_ft), station(run.end_ft), *run.treatments, note)
