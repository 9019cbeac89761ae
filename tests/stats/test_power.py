from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks import stopping
from benchmarks.worlds import Odds
from bidbench.stats import score_difference
from bidbench.stats.intervals import TAIL
from bidbench.stats.measures import Cost
from bidbench.stats.pairs import Contender, Pair
from bidbench.stats.power import USUAL_NOISE, next_step, noise_of
from tests.stats.made import cases, scored

FIGURES = SimpleNamespace(
    dropped=None, rule_tail=None, delivery_cost=Cost(1.0, 0), total_cost=Cost(1.5, 0)
)


def step_for(old, new):
    sides = [Contender(FIGURES, rows) for rows in (old, new)]
    return next_step(Pair(*sides), TAIL, 0.03, sides)


def test_the_usual_noise_is_that_of_the_benchmarks_cases():
    sides = Odds((0.7, 0.85)).draw(4_000, np.random.default_rng(0))
    found = noise_of(Pair(*(Contender(FIGURES, scored(*s.scores.tolist())) for s in sides)))
    assert vars(found) == pytest.approx(vars(USUAL_NOISE), abs=0.01)


def test_the_smallest_difference_is_shown_four_times_in_five():
    gap, rng = USUAL_NOISE.smallest_difference(60, 3, TAIL), np.random.default_rng(0)
    world = Odds((0.775 - gap / 2, 0.775 + gap / 2), cases=60)
    shown = [score_difference(*stopping.draw(world, rng)).direction for _ in range(600)]
    assert 0.76 < np.mean(shown) < 0.88


def test_repeats_are_advised_only_where_luck_is_what_hides_the_difference():
    flaky = step_for(cases(*["100", "110"] * 12), cases(*["110", "100", "110", "110"] * 6))
    assert flaky.repeats > 3
    assert flaky.repeats_usd == pytest.approx(2 * 1.5 * (flaky.repeats - 3) / 3)
    steady = step_for(cases(*["000"] * 4, *["111"] * 20), cases(*["111"] * 22, "000", "000"))
    assert steady.repeats is None
    # A gain of a twelfth, with a spread of a half, must come to 2.8 standard errors.
    assert steady.more_cases + 24 == pytest.approx((2.8 * 0.504 * 12) ** 2, rel=0.08)


def test_nothing_is_advised_once_a_difference_is_shown_or_known_to_be_small():
    assert step_for(cases(*"0" * 20), cases(*"1" * 20)) is None
    assert step_for(cases(*"1" * 60), cases(*"1" * 60)) is None


def test_stopping_early_saves_half_and_keeps_the_best():
    found = stopping.mean_race(stopping.RACES["60% to 90%"], trials=40)
    assert (found.attempts < 0.5, found.any_best_dropped) == (True, 0)
    assert found.ruled_out > 3.8


def test_a_handful_of_cases_gives_no_advice():
    assert step_for(cases("1", "0", "1", "0", "1"), cases("0", "1", "1", "1", "1")) is None
    assert step_for(cases("1", "0", "1", "0", "1", "1"), cases("0", "1", "1", "1", "1", "1"))
