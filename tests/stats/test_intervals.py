from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage import PAIRED, SINGLE, run_study
from bidbench.stats import intervals
from bidbench.stats.intervals import Spending


@pytest.mark.parametrize(("won", "size"), [(0, 1), (1, 1), (0, 30), (15, 30), (29, 30), (30, 30)])
def test_one_attempt_a_case_gives_the_exact_binomial_interval(won, size):
    exact = stats.binomtest(won, size).proportion_ci(method="exact")
    found = intervals.mean_interval((np.arange(size) < won).astype(float), np.ones(size))
    assert found == pytest.approx(tuple(exact), abs=0.006)


def test_many_cases_give_what_scipys_bootstrap_gives():
    won = np.random.default_rng(3).integers(4, size=600).astype(float)
    plain = stats.bootstrap((won / 3,), np.mean, method="percentile", random_state=1)
    found = intervals.mean_interval(won, np.full(600, 3.0))
    assert found == pytest.approx(tuple(plain.confidence_interval), abs=0.003)


def test_a_better_score_never_has_a_lower_interval():
    ends = [
        intervals.mean_interval(np.array([last] + [3.0] * 29), np.full(30, 3.0))
        for last in (0, 1, 2, 3)
    ]
    assert all(list(side) == sorted(side) for side in zip(*ends, strict=True))


@pytest.mark.parametrize("size", [6, 12, 30])
def test_one_value_a_case_gives_the_order_statistics_of_the_sign_test(size):
    values = np.arange(1.0, size + 1)
    exact = stats.quantile_test(values, p=0.5).confidence_interval()
    assert intervals.median_interval([[value] for value in values]) == tuple(exact)


def test_repeats_of_five_cases_do_not_bound_a_median():
    assert intervals.median_interval([[n + r / 100 for r in range(50)] for n in range(5)]) is None


def test_equal_times_give_no_interval_rather_than_one_of_no_width():
    assert intervals.median_interval([[2.0, 2.0]] * 30) is None


def test_equal_costs_are_as_uncertain_as_the_score_that_divides_them():
    low, high = intervals.cost_interval(Spending(np.full(30, 0.01), np.ones(30), np.ones(30)))
    assert (low, high) == pytest.approx((1, 1 / 0.025 ** (1 / 30)), abs=0.006)


def test_cost_has_no_interval_from_five_cases_or_with_none_accepted():
    assert intervals.cost_interval(Spending(np.arange(5.0), np.ones(5), np.ones(5))) is None
    assert intervals.cost_interval(Spending(np.arange(9.0), np.zeros(9), np.ones(9))) is None


@pytest.mark.parametrize("study", ["Score near 99%", "Cost, score near 95%, 10 cases"])
def test_one_settings_intervals_hold_the_truth_with_few_failures_or_cases(study):
    assert run_study(SINGLE[study], trials=120)[0].covered > 0.94


@pytest.mark.parametrize(
    "study", ["Score, near 95% and 12% of cases broken", "Cost, 28% more, score near 95%"]
)
def test_paired_intervals_hold_the_truth_where_the_t_tests_do_not(study):
    measure = replace(PAIRED[study].measure, methods=PAIRED[study].measure.methods[:2])
    ours, t_test = run_study(replace(PAIRED[study], measure=measure), trials=2_500)
    assert t_test.covered < 0.93 < ours.covered < 0.98


def test_a_rise_from_85_to_95_is_mostly_seen():
    ours, _, released = run_study(PAIRED["Score, 85% to 95%"], trials=400)
    assert released.shown < 0.2 < 0.5 < ours.shown
