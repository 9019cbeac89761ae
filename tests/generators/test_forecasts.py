import csv
import json
from statistics import fmean, median

import pytest

from bidbench.authoring.generate import generate
from bidbench.grading.graders.forecast import grade_forecast
from bidbench.isolation.js import BlockingEngine
from bidbench.suite.case import Case

IDS = [f"forecast-{kind}-{n}" for kind in ("bidders", "prices") for n in range(1, 5)]


@pytest.fixture(scope="module")
def drafts():
    return list(generate(1, ids=IDS))


def metrics(draft, answer):
    case = Case(id=draft.id, prompt=draft.prompt, kind=draft.kind)
    return grade_forecast(case, draft.expected, answer).metrics


def rows(draft, id):
    parts = (text for name, (_, text) in draft.sources.items() if name.split("-")[0] == id)
    return [row for text in parts for row in csv.DictReader(text.splitlines())]


def test_the_reference_solution_finds_the_baseline_from_the_sources(drafts):
    engine = BlockingEngine()
    try:
        for draft in drafts:
            sources = {id: text for id, (_, text) in draft.sources.items()}
            assert max(len(text.encode()) for text in sources.values()) < 60_000
            found = metrics(draft, json.loads(engine.evaluate(draft.solution, sources).text))
            assert found["error"] == pytest.approx(found["baseline_error"])
    finally:
        engine.close()


def by_work_class(draft):
    contracts = {row["contract"]: row for row in rows(draft, "contracts")}
    history = rows(draft, "history")
    for entry in rows(draft, "panel"):
        contract = contracts[entry["contract"]]
        alike = [row for row in history if row["work_classes"] == contract["work_classes"]]
        local = [row for row in alike if row["county"] == contract["county"]]
        prior = fmean(entry["vendor"] in row["bidders"] for row in alike)
        bids = sum(entry["vendor"] in row["bidders"] for row in local)
        yield {"id": entry["id"], "probability": (bids + 3 * prior) / (len(local) + 3)}


def by_quantity(draft):
    history = rows(draft, "history")
    for line in rows(draft, "lines"):
        scaled = (
            float(row["unit_price"]) * (float(row["quantity"]) / float(line["quantity"])) ** 0.2
            for row in history
            if row["item"] == line["item"]
        )
        yield {"id": line["id"], "unit_price": median(scaled)}


@pytest.mark.parametrize(
    ("kind", "forecaster"), [("bidder_forecast", by_work_class), ("price_forecast", by_quantity)]
)
def test_a_forecaster_who_reads_the_sources_beats_the_baseline(drafts, kind, forecaster):
    found = [metrics(d, {"forecasts": list(forecaster(d))}) for d in drafts if d.kind == kind]
    assert len(found) == 4
    assert fmean(m["error"] for m in found) < 0.9 * fmean(m["baseline_error"] for m in found)
