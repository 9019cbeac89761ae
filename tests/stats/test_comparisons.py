import pytest
from scipy import stats

from bidbench.stats import comparisons
from bidbench.stats.intervals import TAIL
from tests.stats.made import case, cases


@pytest.mark.parametrize(("lost", "gained"), [(0, 0), (5, 0), (6, 0), (0, 8), (7, 1), (9, 1)])
def test_a_difference_is_claimed_when_the_exact_sign_test_would(lost, gained):
    old = cases(*"1" * lost, *"0" * gained, *"1" * 20)
    new = cases(*"0" * lost, *"1" * gained, *"1" * 20)
    change = comparisons.score_change(old, new, TAIL)
    clear = lost + gained > 0 and stats.binomtest(lost, lost + gained).pvalue < 0.05
    assert change.difference == pytest.approx((gained - lost) / len(old))
    assert change.direction == (1 if gained > lost else -1) * clear
    assert change.ci[0] < change.difference < change.ci[1]


def test_a_different_number_of_repeats_is_no_difference():
    assert comparisons.score_change(cases("10", "11"), cases("1100", "1111"), TAIL).difference == 0


def test_only_delivery_cases_that_both_started_are_paired():
    apart = case("b", "1", kind="blocked")
    old, new = comparisons.on_shared_cases(cases("1", "1") + apart, cases("0", "-") + apart)
    assert [row.case for row in (*old, *new)] == ["c00", "c00"]
    assert comparisons.on_shared_cases(cases("1", "1"), cases("0", "?")) == ([], [])


def test_the_same_change_on_every_case_claims_nothing_from_no_width():
    change = comparisons.latency_change(cases(*"1" * 30), cases(*"1" * 30, elapsed_s=1.5), TAIL)
    assert (change.difference, change.ci, change.direction) == (0.5, None, 0)


def test_latency_is_not_flattered_by_failing_the_slow_cases():
    old = [row for n in range(20) for row in case(f"c{n}", "1", elapsed_s=n + 1)]
    new = [row for n in range(20) for row in case(f"c{n}", "10"[n > 9], elapsed_s=2 * n + 2)]
    change = comparisons.latency_change(old, new, TAIL)
    assert (change.cases, change.difference, change.direction) == (10, 5.5, 1)


def test_a_case_of_unknown_cost_is_left_out_of_both_sides():
    old = cases(*"1" * 20) + case("z", "1", cost_usd=50)
    new = cases(*"1" * 20, cost_usd=0.03) + case("z", "x", cost_is_lower_bound=True)
    change = comparisons.cost_change(old, new, TAIL)
    assert (change.cases, change.difference, change.direction) == (20, 2, 1)


def test_the_chance_of_a_drop_on_one_case_is_fishers():
    exact = stats.fisher_exact([[2, 5], [6, 1]], alternative="less").pvalue
    assert comparisons.chance_of_drop(cases("1111110"), cases("1100000")) == pytest.approx(exact)


def test_the_chances_of_separate_cases_multiply_and_steady_cases_add_nothing():
    old, new = cases("111", "111", "111", "000"), cases("000", "000", "111", "000")
    assert comparisons.chance_of_drop(old, new) == pytest.approx(1 / 400)
