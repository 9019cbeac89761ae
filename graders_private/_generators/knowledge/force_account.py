"""Stress: price a season of force-account work from its daily sheets."""

import random
from dataclasses import astuple
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, csv_text, fixed_table, long_date, money, us_date
from .._paperwork import Answer, Sources, draw_solved, reference_solution, rounded, sources_beside
from ._force_account_facts import ORDERS, Facts, Sheet, Shift, Unit, Use, draw

PROMPT = """\
Price the force-account work. Answer with one JSON object with these keys, all amounts in dollars \
to the cent and with their markups:
- orders: a list, in any order, with one {"order": its name, such as "FA-1", "labor": amount, \
"equipment": amount, "materials": amount} for each work order.
- total: the sum of all those amounts."""

SATURDAY = 5


class Mistake(StrEnum):
    REPLACED = "pays replaced sheets as well"
    NO_RAISE = "misses the wage increase"
    ALL_STANDBY = "pays every standby hour"
    TWICE = "pays repeated invoices twice"


def generate(rng: random.Random) -> Draft:
    facts, expected, wrong = draw_solved(rng, draw, _solve, Mistake)
    return Draft(
        id="know-force-account",
        title="A season of force-account work",
        prompt=PROMPT,
        workflow="knowledge",
        tier="stress",
        sources=_sources(rng, facts),
        expected=expected,
        rules={"unordered": ["orders"]},
        solution=reference_solution(__file__),
        wrong=wrong,
    )


def _solve(facts: Facts, mistake: Mistake | None) -> Answer:
    amounts = {order: _priced(facts, order, mistake) for order in ORDERS}
    return {
        "orders": [
            {"order": order} | {name: float(amount) for name, amount in parts.items()}
            for order, parts in amounts.items()
        ],
        "total": float(sum(amount for parts in amounts.values() for amount in parts.values())),
    }


def _priced(facts: Facts, order: str, mistake: Mistake | None) -> dict[str, Decimal]:
    sheets = [sheet for sheet in facts.sheets if sheet.signed and sheet.order == order]
    if mistake is not Mistake.REPLACED:
        replaced = {sheet.replaces for sheet in sheets}
        sheets = [sheet for sheet in sheets if sheet.number not in replaced]
    invoices = facts.invoices if mistake is Mistake.TWICE else dict.fromkeys(facts.invoices)
    labor = sum(_labor(facts, s, shift, mistake) for s in sheets for shift in s.shifts)
    equipment = sum(_equipment(facts, s, use, mistake) for s in sheets for use in s.uses)
    materials = sum(
        invoice.amount * (100 - invoice.discount_percent) / 100 + invoice.freight
        for invoice in invoices
        if invoice.order == order
    )
    return {
        "labor": rounded(labor * Decimal(100 + facts.labor_markup_percent) / 100),
        "equipment": rounded(equipment),
        "materials": rounded(materials * Decimal(100 + facts.material_markup_percent) / 100),
    }


def _labor(facts: Facts, sheet: Sheet, shift: Shift, mistake: Mistake | None) -> Decimal:
    if shift.rate.job_class == "Superintendent":
        return Decimal(0)
    wage = shift.rate.wage
    raised = shift.rate.job_class in ("Operator", "Teamster") and sheet.day >= facts.raise_from
    if raised and mistake is not Mistake.NO_RAISE:
        wage += facts.raise_amount
    overtime = shift.hours if sheet.day.weekday() == SATURDAY else max(shift.hours - 8, Decimal(0))
    return shift.hours * (wage + shift.rate.fringe) + overtime * wage / 2


def _equipment(facts: Facts, sheet: Sheet, use: Use, mistake: Mistake | None) -> Decimal:
    unit = use.unit
    if unit.value <= facts.small_tool_value:
        return Decimal(0)
    ownership = _ownership_rate(unit, facts.regional_factor)
    standby = use.standby_hours
    if mistake is not Mistake.ALL_STANDBY:
        day_hours = 0 if sheet.day.weekday() == SATURDAY else 8
        standby = min(standby, max(day_hours - use.operating_hours, Decimal(0)))
    return use.operating_hours * (ownership + unit.operating_cost) + standby * ownership / 2


@lru_cache
def _ownership_rate(unit: Unit, regional_factor: Decimal) -> Decimal:
    return rounded(unit.monthly_rate * regional_factor * unit.age_factor / 176)


def _sources(rng: random.Random, facts: Facts) -> Sources:
    return sources_beside(
        __file__,
        agency=agency(rng),
        contract=contract_number(rng),
        labor_markup=facts.labor_markup_percent,
        material_markup=facts.material_markup_percent,
        region=facts.regional_factor,
        small_tool=money(facts.small_tool_value, 0),
        raise_amount=money(facts.raise_amount),
        raise_from=long_date(facts.raise_from),
        wages=fixed_table(
            ("Class", "Wage", "Fringe"), [(w.job_class, w.wage, w.fringe) for w in facts.wages]
        ),
        rates=csv_text(
            (
                "Unit",
                "Description",
                "Replacement value",
                "Monthly rate",
                "Age factor",
                "Operating cost per hour",
            ),
            map(astuple, facts.units),
        ),
        sheets=csv_text(
            ("Sheet", "Date", "Work order", "Inspector", "Remarks"),
            [_register_row(rng, sheet) for sheet in facts.sheets],
        ),
        labor=csv_text(
            ("Sheet", "Worker", "Class", "Hours"),
            [
                (s.number, w.worker, w.rate.job_class, w.hours)
                for s in facts.sheets
                for w in s.shifts
            ],
        ),
        equipment=csv_text(
            ("Sheet", "Unit", "Operating hours", "Standby hours"),
            [
                (sheet.number, use.unit.name, use.operating_hours, use.standby_hours)
                for sheet in facts.sheets
                for use in sheet.uses
            ],
        ),
        invoices=csv_text(
            ("Invoice", "Work order", "Amount", "Discount offered %", "Freight"),
            map(astuple, facts.invoices),
        ),
    )


def _register_row(rng: random.Random, sheet: Sheet) -> tuple[object, ...]:
    if sheet.replaces:
        remark = rng.choice(("Replaces sheet {}", "Hours redone, in place of no. {}"))
    else:
        remark = rng.choice(("", "", "", "Photos on file", "Filed after sheet {}"))
    remark = remark.format(sheet.replaces or sheet.number - 1)
    status = "signed" if sheet.signed else rng.choice(("not signed", "declined to sign"))
    return sheet.number, us_date(sheet.day), sheet.order, status, remark
