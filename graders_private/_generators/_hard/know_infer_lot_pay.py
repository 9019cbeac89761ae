"""Pay for lots of asphalt, from the test results and pay of other lots."""

import random

from bidbench.authoring.draft import Draft

from ._inference import inference_case
from ._practice import Practice, Record, Rule, options

TASK = """What will the Department pay for our latest lots of asphalt? They are the rows left blank.
Its specification leaves the adjustments to the Engineer, so work them out from the lots that it has
paid."""

MANUAL = """{agency}: Acceptance of Asphalt Pavement

1. A lot is paid at its tons times unit_price. The planned_tons follow from the plan thickness.

2. Each lot has four equal sublots, whose tests are in the source named lines. Density should be at
least 92.0 percent. The binder_error is the binder content less its target, in percentage points.
Air voids should be from 3.0 to 5.0 percent.

3. The Engineer may adjust the price by a percentage for each property. The percentages are added
together, and applied to the unit price.

4. The Engineer may also adjust for roughness (iri, in inches a mile), for the cold_tons that were
delivered below temperature, and for yield. Only the amount paid is rounded, to the cent."""


def generate(rng: random.Random, level: int) -> Draft:
    title = "Asphalt pay factors by an agency's unwritten practice"
    return inference_case(__file__, rng, level, PRACTICE, title=title, task=TASK, manual=MANUAL)


def _draw(rng: random.Random, busy: float) -> Record:
    def odd() -> bool:
        return rng.random() < busy

    planned = rng.randrange(250, 700, 100) if odd() else rng.randint(9, 24) * 100
    density = (895, 930) if odd() else (931, 958) if odd() else (920, 929)
    binder, voids = 7 if odd() else 2, (22, 62) if odd() else (30, 50)
    return {
        "course": rng.choice(("surface", "base")),
        "road": rng.choice(("interstate", "secondary")),
        "planned_tons": planned,
        "tons": round(planned * (rng.uniform(1.01, 1.12) if odd() else rng.uniform(0.96, 1))),
        "unit_price": rng.randint(68, 112),
        "cold_tons": rng.randint(12, 70) if odd() else 0,
        "iri": rng.randint(61, 98) if odd() else rng.randint(45, 60),
        "lines": [
            {
                "sublot": number,
                "density": rng.randint(*density) / 10,
                "binder_error": rng.randint(-binder, binder) / 10,
                "air_voids": rng.randint(*voids) / 10,
            }
            for number in range(1, 5)
        ],
    }


def _excess(values: list[float], limit: float, basis: str) -> float:
    if basis == "each":
        return sum(max(0, value - limit) for value in values) / 4
    return max(0, (max(values) if basis == "worst" else sum(values) / 4) - limit)


def _deductions(lot: Record, rule: Rule) -> list[float]:
    short = [92 - line["density"] for line in lot["lines"]]
    binder = [abs(line["binder_error"]) for line in lot["lines"]]
    outside = sum(not 3 <= line["air_voids"] <= 5 for line in lot["lines"])
    cuts = []
    if max(short) > 0 and (r := rule("low density")):
        cuts.append(_excess(short, 0, r[1]) * r[0])
    if max(binder) > 0.2 and (r := rule("binder content")):
        cuts.append(_excess(binder, r[0], r[2]) * r[1])
    if outside and (r := rule("air voids")):
        cuts.append(max(0, outside - r[1]) * r[0])
    if lot["iri"] > 60 and (r := rule("roughness")):
        cuts.append(max(0, lot["iri"] - r[0]) * r[1])
    return cuts


def _paid(lot: Record, rule: Rule) -> float:
    tons, planned, cut = lot["tons"], lot["planned_tons"], sum(_deductions(lot, rule))
    densities = [line["density"] for line in lot["lines"]]
    if cut > 1e-9 and planned < 700 and (r := rule("small lots")):
        cut *= r[1] if planned < r[0] else 1
    if cut > 4 and (r := rule("large deductions")):
        cut += max(0, cut - r[0]) * r[1]
    if min(densities) > 93 and (r := rule("high density")):
        cut -= _excess(densities, r[0], "mean") * r[1]
    if tons > planned and (r := rule("yield")):
        tons -= max(0, tons - planned * r[0] / 100) * r[1]
    if lot["cold_tons"] and (r := rule("cold loads")):
        tons -= lot["cold_tons"] * r[0] / 100
    return float(tons * lot["unit_price"] * (1 - cut / 100))


def _measures(lot: Record) -> list[tuple[str, float]]:
    densities = [line["density"] for line in lot["lines"]]
    return [
        ("low density", min(densities)),
        ("high density", sum(densities) / 4),
        ("binder content", max(abs(line["binder_error"]) for line in lot["lines"])),
        ("air voids", sum(not 3 <= line["air_voids"] <= 5 for line in lot["lines"])),
        ("roughness", float(lot["iri"])),
        ("small lots", min(700, lot["planned_tons"])),
        ("yield", lot["tons"] / lot["planned_tons"]),
        ("cold loads", float(lot["cold_tons"])),
    ]


PRACTICE = Practice(
    conventions={
        "low density": options((2, 3, 4, 5), ("each", "mean", "worst")),
        "binder content": options((0.2, 0.3, 0.4), (10, 20), ("each", "worst")),
        "air voids": options((1, 1.5, 2, 2.5), (0, 1)),
        "roughness": options((60, 65, 70, 75), (0.1, 0.2, 0.25)),
        "small lots": options((300, 400, 500, 600), (0, 0.5)),
        "large deductions": options((4, 5, 6), (-1, -0.5, 1)),
        "high density": options((93, 93.5, 94), (1, 1.5, 2)),
        "yield": options((100, 102, 103, 105), (0.5, 1)),
        "cold loads": options((10, 20, 25, 50, 100)),
    },
    scopes={"course": ("surface", "base"), "road": ("interstate", "secondary")},
    draw=_draw,
    measures=_measures,
    model=_paid,
    key="lot",
    result="paid",
    places=2,
)
