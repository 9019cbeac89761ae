import json

import pytest

from bidbench.errors import InputError
from bidbench.grading.graders.forecast import grade_forecast
from bidbench.suite.case import Case

BIDDERS = Case(id="b", prompt="?", kind="bidder_forecast")
PRICES = Case(id="p", prompt="?", kind="price_forecast")
PANEL = {
    "forecasts": [
        {"id": "E1", "probability": 1, "baseline": 0.5},
        {"id": "E2", "probability": 0, "baseline": 0.1},
    ],
    "actual_bids": 3,
}
LINES = {
    "forecasts": [
        {"id": "L1", "unit_price": 10, "quantity": 90, "baseline": 12},
        {"id": "L2", "unit_price": 100, "quantity": 1, "baseline": 80},
    ]
}


def chances(*values):
    return {"forecasts": [{"id": f"E{n}", "probability": v} for n, v in enumerate(values, 1)]}


def prices(*values):
    return {"forecasts": [{"id": f"L{n}", "unit_price": v} for n, v in enumerate(values, 1)]}


def test_bidder_error_is_the_mean_brier_score():
    verdict = grade_forecast(BIDDERS, PANEL, chances(0.8, 0.4))
    assert verdict.accepted
    assert verdict.metrics == pytest.approx(
        {"error": 0.1, "baseline_error": 0.13, "covered": 1, "actual": 3, "size": 2}
    )


def test_price_error_is_weighted_by_quantity():
    verdict = grade_forecast(PRICES, LINES, prices("$11.00", 50))
    assert verdict.metrics == pytest.approx({"error": 0.14, "baseline_error": 0.2})


def test_order_spelling_and_percentages_do_not_change_the_error():
    rows = [{"ID": " e2", "Probability": "0.4", "why": "far"}, {"id": "E1", "probability": "80%"}]
    verdict = grade_forecast(BIDDERS, PANEL, {"Forecasts": rows})
    assert verdict.metrics["error"] == pytest.approx(0.1)


@pytest.mark.parametrize(
    "answer",
    [
        None,
        {},
        {"forecasts": {"E1": 1}},
        {"forecasts": [None, [], "\ud800"]},
        chances(0.5),
        chances(0.5, 0.5, 0.5),
        {"forecasts": chances(0.5, 0.5)["forecasts"] * 2},
        *(chances(0.5, bad) for bad in (1.01, -0.1, None, True, "0.2 or 0.3", float("nan"))),
        chances(0.5, 10**400),
    ],
)
def test_an_invalid_answer_has_a_baseline_and_no_error(answer):
    verdict = grade_forecast(BIDDERS, PANEL, answer)
    assert not verdict.accepted
    assert verdict.metrics.keys() == {"baseline_error", "covered", "actual", "size"}
    assert json.loads(verdict.model_dump_json())["accepted"] is False


@pytest.mark.parametrize("price", [0, -3, float("inf"), 1e308])
def test_a_price_must_be_positive_and_finite(price):
    assert not grade_forecast(PRICES, LINES, prices(10, price)).accepted


@pytest.mark.parametrize("answer", [chances(1, 0), chances(2), chances(0.3, 0.3, 0.3)])
def test_checks_are_the_same_whatever_happened(answer):
    rows = [row | {"probability": 1 - row["probability"]} for row in PANEL["forecasts"]]
    other = grade_forecast(BIDDERS, PANEL | {"forecasts": rows}, answer)
    assert grade_forecast(BIDDERS, PANEL, answer).checks == other.checks


def test_a_faulty_key_names_its_file_and_field():
    with pytest.raises(InputError, match=r"b/expected\.json: actual_bids"):
        grade_forecast(BIDDERS, {"forecasts": PANEL["forecasts"]}, None)
