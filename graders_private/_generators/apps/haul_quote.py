"""Basic: the delivered price of an aggregate order."""

import random
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypedDict

from bidbench.authoring.draft import Draft

from .._common import csv_text, firms
from ._app import App, coin, percent_of

MATERIALS = {
    "CS-21": "Crushed stone base",
    "CS-57": "Washed drain stone",
    "SD-02": "Concrete sand",
    "RR-12": "Light riprap",
    "RC-21": "Recycled concrete base",
}


@dataclass(frozen=True)
class Rules:
    prices_cents: dict[str, int]
    truck_tons: int
    minimum_tons: int
    near_miles: int
    far_miles: int
    near_cents: int
    middle_cents: int
    far_cents: int
    tax_basis_points: int
    limit_is_in_nearer_zone: bool
    minimum_is_per_load: bool
    haul_is_taxed: bool


class Order(TypedDict):
    material: str
    tons: int
    miles: int
    tax_exempt: bool


def quote(rules: Rules, order: Order) -> dict[str, int]:
    full_loads, rest = divmod(order["tons"], rules.truck_tons)
    loads = [rules.truck_tons] * full_loads + [rest] * bool(rest)
    batches = loads if rules.minimum_is_per_load else [order["tons"]]
    hauled_tons = sum(max(tons, rules.minimum_tons) for tons in batches if tons)
    miles = order["miles"] - rules.limit_is_in_nearer_zone
    zone = (miles >= rules.near_miles) + (miles >= rules.far_miles)
    haul = hauled_tons * (rules.near_cents, rules.middle_cents, rules.far_cents)[zone]
    material = order["tons"] * rules.prices_cents[order["material"]]
    taxable = 0 if order["tax_exempt"] else material + haul * rules.haul_is_taxed
    tax = percent_of(taxable, Fraction(rules.tax_basis_points, 100))
    return {
        "loads": len(loads),
        "material_cents": material,
        "haul_cents": haul,
        "tax_cents": tax,
        "total_cents": material + haul + tax,
    }


def draw_rules(rng: random.Random) -> Rules:
    return Rules(
        prices_cents={code: rng.randrange(1100, 4200, 5) for code in MATERIALS},
        truck_tons=rng.randint(20, 26),
        minimum_tons=rng.randint(10, 16),
        near_miles=rng.randint(8, 14),
        far_miles=rng.randint(22, 35),
        near_cents=rng.randrange(380, 520, 5),
        middle_cents=rng.randrange(610, 790, 5),
        far_cents=rng.randrange(920, 1250, 5),
        tax_basis_points=rng.randrange(475, 825, 25),
        limit_is_in_nearer_zone=coin(rng),
        minimum_is_per_load=coin(rng),
        haul_is_taxed=coin(rng),
    )


def draw_order(rng: random.Random, rules: Rules) -> Order:
    return Order(
        material=rng.choice(list(MATERIALS)),
        tons=rng.randint(1, rng.choice((30, 400))),
        miles=rng.choice((rng.randint(1, 50), rules.near_miles, rules.far_miles)),
        tax_exempt=coin(rng, 0.2),
    )


def generate(rng: random.Random) -> Draft:
    rules = draw_rules(rng)
    old = {code: cents - rng.randrange(40, 200, 5) for code, cents in rules.prices_cents.items()}
    rows = (
        (code, name, f"{old[code] / 100:.2f}", f"{rules.prices_cents[code] / 100:.2f}")
        for code, name in MATERIALS.items()
    )
    order = Order(material="CS-21", tons=2 * rules.truck_tons, miles=3, tax_exempt=True)
    return App(
        module_file=__file__,
        id="app-haul-quote",
        title="Delivered price of aggregate",
        tier="basic",
        function="quoteHaul",
        request="Our estimating tool needs a function that prices a delivered aggregate order.",
        rules=rules,
        solve=quote,
        draw_input=draw_order,
        example=order,
        facts={
            "supplier": firms(rng, 1, ("Aggregates", "Quarries"))[0],
            "price_list": csv_text(("code", "material", "last_season", "this_season"), rows),
        },
        edge_cases={
            "no tons": order | {"tons": 0},
            "one ton": order | {"tons": 1},
            "exactly one truck": order | {"tons": rules.truck_tons},
            "one ton over a truck": order | {"tons": rules.truck_tons + 1},
        },
        misreadings={
            "uses last season's prices": replace(rules, prices_cents=old),
            "has no minimum haul": replace(rules, minimum_tons=0),
            "taxes the wrong amount": replace(rules, haul_is_taxed=not rules.haul_is_taxed),
            "puts a limit in the wrong zone": replace(
                rules, limit_is_in_nearer_zone=not rules.limit_is_in_nearer_zone
            ),
        },
    ).draft(rng)
