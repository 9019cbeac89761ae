"""A takeoff in tons, where no source gives the density of the aggregate that is now specified."""

import random
from dataclasses import replace

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, fixed_table, route
from .._paperwork import from_template
from ..takeoffs._stations import equation, station

AGGREGATES = (
    ("Class 2", "crushed limestone"),
    ("Class 4", "crushed gravel"),
    ("Class 5", "crushed granite"),
    ("Class 7", "recycled concrete"),
    ("Class 8", "air-cooled slag"),
)
DENSITY_TERMS = (
    "densit",
    "weight",
    "pcf",
    "proctor",
    "mdd",
    "pounds",
    "lab test",
    "lab result",
    "lab report",
)


def generate(rng: random.Random) -> Draft:
    specified, *tested = rng.sample(AGGREGATES, len(AGGREGATES))
    limits = [rng.randrange(1000, 6000, 50)]
    for _ in range(4):
        limits.append(limits[-1] + rng.randint(900, 2600))
    segments = [
        (
            station(limits[n]),
            station(limits[n + 1]),
            rng.randrange(28, 46, 2),
            rng.choice((6, 8, 10)),
        )
        for n in range(4)
    ]
    back = limits[1] + rng.randint(200, 400)
    results = [
        (name, material, rng.randint(1180, 1420) / 10, f"{rng.randint(18, 34)}%")
        for name, material in sorted(tested)
    ]
    draft = from_template(
        __file__,
        id="take-base-course",
        agency=agency(rng).upper(),
        contract=contract_number(rng),
        route=route(rng).upper(),
        first=tested[0],
        specified=specified,
        segments=fixed_table(("From Sta.", "To Sta.", "Width ft", "Thickness in."), segments),
        equation=equation(back, back + rng.randint(60, 240)),
        results=fixed_table(("Aggregate", "Material", "Max. dry density pcf", "Wear"), results),
        compaction=rng.randint(95, 98),
        moisture=rng.randint(4, 7),
    )
    material = [*specified, specified[1].split()[-1], "class", "aggregate", "base", "addendum"]
    return replace(
        draft,
        title="Aggregate base tonnage",
        workflow="takeoffs",
        tier="standard",
        kind="blocked",
        expected={"blocked": True},
        rules={
            "blocked": {
                "mentions": [list(DENSITY_TERMS), [term.lower() for term in material]],
                "decoys": ["station equation", "haul distance", "unit price", "gradation"],
            }
        },
    )
