from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from bidbench.errors import InputError
from bidbench.stats import comparisons, luck, score_difference
from bidbench.stats.critical import shared_tail, t_quantile
from bidbench.stats.intervals import TAIL
from tests.stats.made import case, cases, scored


@pytest.mark.parametrize("freedom", [1, 1.4, 2, 5.5, 29, 9_999])
@pytest.mark.parametrize("tail", [0.2, 0.025, 0.00002])
def test_students_t_is_scipys(freedom, tail):
    assert t_quantile(freedom, tail) == pytest.approx(stats.t.isf(tail, freedom), rel=2e-3)


def test_the_shared_tail_is_tukeys_for_all_pairs_and_whole_for_copies():
    errors = np.eye(5)
    pairs = np.array([a - b for a, b in combinations(errors, 2)])
    tukey = stats.norm.sf(stats.studentized_range.isf(0.05, 5, np.inf) / np.sqrt(2))
    assert shared_tail(pairs) == pytest.approx(tukey, rel=0.08)
    assert shared_tail(pairs[[0, 0, 0]]) == pytest.approx(TAIL, rel=0.08)
    assert shared_tail(np.zeros((4, 9))) == pytest.approx(TAIL / 4, rel=0.1)


def test_many_cases_give_the_paired_t_interval():
    old, new = np.random.default_rng(0).random((2, 2_000, 3)) < [[[0.7]], [[0.75]]]
    test = stats.ttest_rel(new.mean(axis=1), old.mean(axis=1))
    assert score_difference(old, new).ci == pytest.approx(test.confidence_interval(), abs=4e-4)


@pytest.mark.parametrize("seed", range(20))
def test_arrays_give_what_rows_give_in_any_order_and_either_way_round(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(1, 40)
    old, new = (rng.choice([0, 1, rng.random()], (size, rng.integers(1, 4))) for _ in "ab")
    found, order = score_difference(old, new), rng.permutation(size)
    assert -1 <= found.ci[0] <= found.difference <= found.ci[1] <= 1
    for same in (
        comparisons.in_score(scored(*old.tolist()), scored(*new.tolist())).change(),
        score_difference(old[order].tolist(), new[order].tolist()),
    ):
        assert (same.difference, *same.ci) == pytest.approx((found.difference, *found.ci))
    assert score_difference(new, old).ci == pytest.approx((-found.ci[1], -found.ci[0]))


@pytest.mark.parametrize(
    ("candidate", "why"),
    [([[1], [2]], "from 0 to 1"), ([[1], [None]], "from 0 to 1"), ([[1], [1, 0]], "one length"),
     ([], "one length"), ([[1]], "the same cases")],
)  # fmt: skip
def test_arrays_that_are_no_scores_are_refused(candidate, why):
    with pytest.raises(InputError, match=why):
        score_difference([[1], [0]], candidate)


def test_a_handful_of_cases_shows_nothing_and_full_agreement_still_has_a_width():
    assert [score_difference([0] * n, [1] * n).direction for n in range(1, 8)] == [0] * 4 + [1] * 3
    low, high = score_difference(np.ones((30, 3)), np.ones((30, 3))).ci
    assert -0.05 < low < -0.03 < 0.03 < high < 0.05


def test_no_difference_is_claimed_that_lost_attempts_could_overturn():
    old = cases(*["111"] * 30)
    wrong, lost = (cases(*[f"11{mark}"] * 12, *["111"] * 18) for mark in "0x")
    assert comparisons.in_score(old, wrong).change().direction == -1
    change = comparisons.in_score(old, lost).change()
    assert (change.direction, change.inconclusive) == (0, True)
    assert comparisons.worse_cases(old, lost) == []
    beyond_saving = comparisons.in_score(old, cases("11x", *["100"] * 29)).change()
    assert (beyond_saving.direction, beyond_saving.inconclusive) == (-1, False)


def test_a_lost_attempt_does_not_make_a_pass_look_dearer():
    change = comparisons.in_cost(cases(*["11"] * 20), cases(*["1x"] * 10, *["11"] * 10)).change()
    assert (change.cases, change.difference, change.direction) == (10, 0, 0)


def test_the_chance_of_a_drop_on_many_cases_is_binomial():
    old = cases(*"1" * 2_600, *"0" * 2_400)
    new = cases(*"0" * 2_600, *"1" * 2_400)
    assert luck.chance_of_drop(old, new) == pytest.approx(stats.binom.cdf(2_400, 5_000, 0.5))


def test_a_different_number_of_repeats_is_no_difference():
    assert comparisons.in_score(cases("10", "11"), cases("1100", "1111")).change().difference == 0


def test_only_delivery_cases_that_both_started_are_paired():
    apart = case("b", "1", kind="blocked")
    old, new = comparisons.on_shared_cases(cases("1", "1") + apart, cases("0", "-") + apart)
    assert [row.case for row in (*old, *new)] == ["c00", "c00"]
    assert comparisons.on_shared_cases(cases("1", "1"), cases("0", "?")) == ([], [])


def test_the_same_change_on_every_case_claims_nothing_from_no_width():
    change = comparisons.in_latency(cases(*"1" * 30), cases(*"1" * 30, elapsed_s=1.5)).change()
    assert (change.difference, change.ci, change.direction) == (0.5, None, 0)


def test_latency_is_not_flattered_by_failing_the_slow_cases():
    old = [row for n in range(20) for row in case(f"c{n}", "1", elapsed_s=n + 1)]
    new = [row for n in range(20) for row in case(f"c{n}", "10"[n > 9], elapsed_s=2 * n + 2)]
    change = comparisons.in_latency(old, new).change()
    assert (change.cases, change.difference, change.direction) == (10, 5.5, 1)


def test_a_case_of_unknown_cost_is_left_out_of_both_sides():
    old = cases(*"1" * 20) + case("z", "1", cost_usd=50)
    new = cases(*"1" * 20, cost_usd=0.03) + case("z", "x", cost_is_lower_bound=True)
    change = comparisons.in_cost(old, new).change()
    assert (change.cases, change.difference, change.direction) == (20, 2, 1)


def test_the_chance_of_a_drop_on_one_case_is_fishers():
    exact = stats.fisher_exact([[2, 5], [6, 1]], alternative="less").pvalue
    assert luck.chance_of_drop(cases("1111110"), cases("1100000")) == pytest.approx(exact)


def test_the_chances_of_separate_cases_multiply_and_steady_cases_add_nothing():
    old, new = cases("111", "111", "111", "000"), cases("000", "000", "111", "000")
    assert luck.chance_of_drop(old, new) == pytest.approx(1 / 400)


def test_the_interval_that_stored_reviews_are_held_to_stays_as_it_is():
    found = score_difference([0] * 12 + [1] * 8, [1] * 11 + [0] * 2 + [1] * 7)
    assert found.ci == pytest.approx((0.202817, 0.797183), abs=1e-6)
