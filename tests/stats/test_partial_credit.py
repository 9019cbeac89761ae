import random
from itertools import combinations, product

import pytest

from bidbench.stats import comparisons, luck, measures
from bidbench.stats.intervals import TAIL
from bidbench.stats.measures import score_of
from tests.stats.made import case, scored


def test_the_score_is_a_mean_while_passes_and_their_cost_count_only_the_accepted():
    rows = scored([1, 0.5], [0.25, 0.25]) + case("z", "1x", workflow="other")
    plain, balanced = score_of(rows), score_of(rows[:-1], balanced=True)
    assert (plain.score, plain.accepted, balanced.score) == (0.5, 2, 0.75)
    assert list(measures.spending(rows).accepted) == [1, 0, 1]
    assert measures.reliability(rows)[0].pass_hat_k == (1 / 4 + 1 / 2) / 2


@pytest.mark.parametrize("balanced", [False, True])
def test_the_interval_lies_round_the_mean_score_when_nothing_is_accepted(balanced):
    found = score_of(scored(*[[0.5, 0.7]] * 30), balanced)
    assert 0.5 < found.ci[0] < found.score < found.ci[1] < 0.7


def test_a_change_in_partial_credit_alone_is_seen():
    old, new = scored(*[[0.9, 0.8]] * 20, [0.1, 0.2]), scored(*[[0.4, 0.3]] * 20, [0.15, 0.15])
    change = comparisons.in_score(old, new).change()
    assert (change.difference, change.direction) == (pytest.approx(-10 / 21), -1)
    assert comparisons.worse_cases(new, old) == []
    assert comparisons.worse_cases(old, new) == [f"c{n:02}" for n in range(20)]
    assert luck.chance_of_drop(old, new) < TAIL
    assert luck.can_show_drop(old, new, TAIL)


@pytest.mark.parametrize("seed", range(10))
def test_the_chance_of_a_drop_is_that_of_dealing_the_scores_out_in_every_way(seed):
    rng = random.Random(seed)
    old, new = ([rng.choices([0, 0.25, 0.5, 1], k=k) for _ in range(3)] for k in (3, 2))
    deals = (map(sum, combinations(a + b, 2)) for a, b in zip(old, new, strict=True))
    totals = list(map(sum, product(*deals)))
    as_low = sum(total <= sum(map(sum, new)) for total in totals) / len(totals)
    assert luck.chance_of_drop(scored(*old), scored(*new)) == pytest.approx(as_low)
