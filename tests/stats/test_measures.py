import random
from dataclasses import astuple

import pytest

from bidbench.ledger.grades import Verdict
from bidbench.stats import measures
from bidbench.stats.forecasts import batch_facts, forecasts
from bidbench.stats.measures import Cost, score_of
from tests.stats.made import case, cases


def test_workflows_weigh_the_same_whatever_their_size():
    rows = cases("11", "11", "10", workflow="big") + case("z", "00", workflow="small")
    assert score_of(rows, balanced=True).score == 5 / 12
    assert score_of(rows).score == 5 / 8


def test_a_workflow_of_one_case_widens_the_interval():
    lone = score_of(cases(*["1"] * 29) + case("z", "1", workflow="small"), balanced=True)
    assert lone.ci[0] < 0.3 < 0.85 < score_of(cases(*["1"] * 30), balanced=True).ci[0]


def test_resets_stay_in_the_denominator_and_unstarted_attempts_do_not():
    found = score_of(cases("1xxx--"))
    assert (found.score, found.attempts, found.accepted) == (0.25, 4, 1)


@pytest.mark.parametrize("marks", ["11?", "11r"])
def test_there_is_no_score_while_an_attempt_has_no_verdict(marks):
    assert astuple(score_of(cases(marks))) == (1, 3, 2, 1, None, None, 0, None)


def test_neither_repeats_nor_variants_count_as_more_cases():
    once = score_of(cases(*"1100"), balanced=True)
    repeated = score_of(cases(*(mark * 9 for mark in "1100")), balanced=True)
    variants = [
        row
        for n, mark in enumerate("1100")
        for variant in "abc"
        for row in case(f"c{n}{variant}", mark, cluster=f"c{n}")
    ]
    assert repeated.ci == pytest.approx(once.ci)
    assert score_of(variants, balanced=True).ci == pytest.approx(once.ci)
    assert score_of(variants).cases == 4


@pytest.mark.parametrize("marks", ["1", "0", "111", "000", "101"])
def test_one_case_gets_a_wide_interval_round_its_score(marks):
    found = score_of(cases(marks), balanced=True)
    assert 0 <= found.ci[0] <= found.score <= found.ci[1] <= 1
    assert found.ci[1] - found.ci[0] > 0.9


def test_the_order_of_rows_changes_nothing():
    rng = random.Random(1)
    rows = [
        row
        for n in range(20)
        for row in case(
            f"c{n}", rng.choices("01", k=3), workflow="abc"[n % 3], cost_usd=rng.random()
        )
    ]
    shuffled = rng.sample(rows, len(rows))
    assert score_of(shuffled, balanced=True) == score_of(rows, balanced=True)
    assert list(measures.spending(shuffled).usd) == list(measures.spending(rows).usd)
    assert measures.reliability(shuffled) == measures.reliability(rows)


def test_pass_k_is_as_worked_by_hand():
    rows = cases("111", "110", "100", "000")
    assert [astuple(r) for r in measures.reliability(rows)] == [
        (1, 1 / 2, 1 / 2),
        (2, 1 / 3, 2 / 3),
        (3, 1 / 4, 3 / 4),
    ]
    assert measures.flaky_cases(rows) == ["c01", "c02"]


def test_pass_k_stops_at_the_fewest_repeats_and_begins_at_the_score():
    rows = cases("111", "10", workflow="big") + case("z", "001", workflow="small")
    found = measures.reliability(rows)
    assert [r.k for r in found] == [1, 2]
    assert found[0].pass_hat_k == score_of(rows, balanced=True).score


def test_an_unknown_cost_is_never_zero():
    assert measures.total_cost([(0.5, False), (None, True), (0.25, True)]) == Cost(0.75, 2)
    assert measures.total_cost([(0.0, False), (None, True)]) == Cost(None, 1)
    assert measures.total_cost([(0.0, False)]) == Cost(0, 0)


def batch(name, errors, kind="price_forecast", **metrics):
    return [
        row
        for error in errors
        for row in case(
            name,
            "0" if error is None else "1",
            kind=kind,
            verdict=Verdict(
                accepted=error is not None,
                checks=(),
                metrics=metrics | ({} if error is None else {"error": error}),
            ),
        )
    ]


def test_a_brier_score_is_the_mean_over_every_candidate():
    rows = batch(
        "a", [0.1, 0.3], "bidder_forecast", baseline_error=0.5, size=30, covered=2, actual=5
    )
    rows += batch(
        "b", [0.6, 0.6], "bidder_forecast", baseline_error=0.1, size=10, covered=1, actual=4
    )
    [found] = forecasts(rows, batch_facts(rows))
    assert (found.error, found.baseline_error) == pytest.approx((0.3, 0.4))
    assert (found.covered, found.actual) == (3, 9)


def test_one_invalid_forecast_leaves_only_a_subset_with_its_own_baseline():
    rows = batch("a", [0.1, 0.3], baseline_error=0.5) + batch("b", [None], baseline_error=0.1)
    [found] = forecasts(rows, batch_facts(rows))
    assert (found.error, found.valid, found.scheduled) == (None, 2, 3)
    assert (found.valid_subset_error, found.valid_subset_baseline_error) == (0.2, 0.5)
    assert found.baseline_error == 0.3
