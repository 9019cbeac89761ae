"""The daily sheets, rates and invoices of the force-account case, drawn at random."""

import random
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

from .._common import draw_decimal, people

ORDERS = ("FA-1", "FA-2", "FA-3")
CLASSES = ("Superintendent", "Foreman", "Operator", "Teamster", "Carpenter", "Laborer")
MACHINES = (
    "Excavator", "Backhoe", "Wheel loader", "Dozer", "Dump truck", "Roller", "Crane",
    "Water truck", "Skid steer", "Air compressor", "Light tower", "Trench box",
)  # fmt: skip
TOOLS = ("Plate compactor", "Cut-off saw", "Trash pump")


@dataclass(frozen=True)
class Wage:
    job_class: str
    wage: Decimal
    fringe: Decimal


@dataclass(frozen=True)
class Unit:
    name: str
    description: str
    value: int
    monthly_rate: int
    age_factor: Decimal
    operating_cost: Decimal


@dataclass(frozen=True)
class Shift:
    worker: str
    rate: Wage
    hours: Decimal


@dataclass(frozen=True)
class Use:
    unit: Unit
    operating_hours: Decimal
    standby_hours: Decimal


@dataclass(frozen=True)
class Sheet:
    number: int
    day: date
    order: str
    signed: bool
    replaces: int | None
    shifts: list[Shift]
    uses: list[Use]


@dataclass(frozen=True)
class Invoice:
    number: int
    order: str
    amount: Decimal
    discount_percent: int
    freight: int


@dataclass(frozen=True)
class Facts:
    labor_markup_percent: int
    material_markup_percent: int
    regional_factor: Decimal
    small_tool_value: int
    raise_amount: Decimal
    raise_from: date
    wages: list[Wage]
    units: list[Unit]
    sheets: list[Sheet]
    invoices: list[Invoice]


def draw(rng: random.Random) -> Facts:
    start = date(rng.randint(2031, 2034), 4, rng.randint(1, 28))
    days = [day for offset in range(140) if (day := start + timedelta(offset)).weekday() < 6]
    wages = [Wage(name, draw_decimal(rng, 27, 52), draw_decimal(rng, 9, 19)) for name in CLASSES]
    small_tool_value = rng.choice((1500, 2000, 2500))
    units = _units(rng, small_tool_value)
    crew = list(zip(people(rng, 18), wages + rng.choices(wages[2:], k=12), strict=True))

    def sheet(number: int, day: date, order: str, replaces: int | None = None) -> Sheet:
        shifts = [Shift(*worker, draw_decimal(rng, 3, 12, "0.5")) for worker in rng.sample(crew, 9)]
        uses = [
            Use(unit, draw_decimal(rng, 0, 9, "0.5"), draw_decimal(rng, 0, 5, "0.5"))
            for unit in rng.sample(units, 7)
        ]
        return Sheet(number, day, order, rng.random() < 0.88, replaces, shifts, uses)

    sheets = [sheet(number, day, rng.choice(ORDERS)) for number, day in enumerate(days, 101)]
    for number, old in enumerate(rng.sample(sheets, 14), 301):
        sheets.append(replace(sheet(number, old.day, old.order, old.number), signed=number % 4 > 0))
    invoices = [
        Invoice(
            number,
            rng.choice(ORDERS),
            draw_decimal(rng, 180, 9000),
            rng.choice((0, 0, 1, 2)),
            rng.choice((0, rng.randint(45, 380))),
        )
        for number in rng.sample(range(40_000, 70_000), 60)
    ]
    return Facts(
        labor_markup_percent=rng.choice((28, 32, 35, 38)),
        material_markup_percent=rng.choice((12, 15, 18)),
        regional_factor=draw_decimal(rng, "0.91", "0.99"),
        small_tool_value=small_tool_value,
        raise_amount=draw_decimal(rng, "1.15", "2.45", "0.05"),
        raise_from=rng.choice(days[40:80]),
        wages=wages,
        units=units,
        sheets=sheets,
        invoices=rng.sample(invoices + invoices[:4], len(invoices) + 4),
    )


def _units(rng: random.Random, small_tool_value: int) -> list[Unit]:
    values = [rng.randint(18, 320) * 1000 for _ in MACHINES]
    values += [small_tool_value + offset for offset in rng.sample((-400, 0, 350), len(TOOLS))]
    return [
        Unit(
            name=f"E{number}",
            description=description,
            value=value,
            monthly_rate=value // 30 + rng.randint(150, 400),
            age_factor=draw_decimal(rng, "0.82", "1.00"),
            operating_cost=value // 4000 + draw_decimal(rng, 1, 4, "0.05"),
        )
        for number, (description, value) in enumerate(
            zip(MACHINES + TOOLS, values, strict=True), 11
        )
    ]
