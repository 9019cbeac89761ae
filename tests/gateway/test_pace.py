"""Pacing against the ways in which providers limit a rate, in simulated time."""

from dataclasses import replace
from math import inf

import pytest

from benchmarks.paced_run import Trial
from benchmarks.pacing import BUCKETS, BY_THE_MINUTE, GIVEN, WINDOWS, kinds
from bidbench.gateway.pace import STATED_LIMIT, Departure, Pace, Refusal, stated_per_minute

REQUESTS = 400


@pytest.mark.parametrize("counts_refused", [False, True])
@pytest.mark.parametrize("kind", kinds(BUCKETS + WINDOWS, (*GIVEN, "none")), ids=str)
def test_a_run_takes_little_longer_than_its_limit_allows(kind, counts_refused):
    limiter, says = kind["limiter"], kind["says"]
    # A limiter that counts refusals and names no wait makes every try a cost.
    most = 1.5 if counts_refused and says == "none" else 1.25
    # In a run that fills its last window exactly, one counted refusal would cost a whole window.
    requests = REQUESTS + 50 * counts_refused
    for per_minute in (20, 50, 200):
        for workers in (4, 64):
            trial = Trial(limiter, says, per_minute, workers, requests / per_minute, counts_refused)
            assert 0.99 <= trial.ratio() <= most, trial


@pytest.mark.parametrize("says", ["exact", "whole"])
def test_so_it_does_under_a_small_burst(says):
    for per_minute in (20, 50, 200):
        for workers in (4, 64):
            trial = Trial("bucket of a minute", says, per_minute, workers, REQUESTS / per_minute)
            assert replace(trial, burst=2).ratio() <= 1.25, trial


@pytest.mark.parametrize("per_minute", [20, 200, 1000])
def test_a_stated_limit_is_kept_to_even_in_half_a_minute(per_minute):
    assert Trial("bucket, no burst", "stated", per_minute, 16, 0.5).ratio() <= 1.25


@pytest.mark.parametrize("kind", kinds(BY_THE_MINUTE, ("whole", "none"), by_tokens=True), ids=str)
def test_so_it_does_under_a_limit_on_tokens(kind):
    for per_minute in (20, 50, 200):
        assert Trial(**kind, per_minute=per_minute, workers=16, minutes=10).ratio() <= 1.25


@pytest.mark.parametrize("counts_refused", [False, True])
@pytest.mark.parametrize("workers", [4, 16])
def test_bursts_under_a_sliding_window_are_not_taken_for_chance(workers, counts_refused):
    for seed in range(4):
        trial = Trial("sliding minute", "exact", 50, workers, 5, counts_refused, answer_s=2)
        assert replace(trial, seed=seed).ratio() <= (1.25 if counts_refused else 1.1)


@pytest.mark.parametrize("says", ["1 s", "none"])
@pytest.mark.parametrize("share", [0.02, 0.1])
def test_refusals_by_chance_do_not_slow_a_run_down(share, says):
    assert Trial("no limit", says, 300, 20, 10, by_chance=share, answer_s=4).ratio() <= 1.25


def test_a_wait_that_is_always_a_minute_is_seldom_paid():
    """The workers would use up each minute's requests in 40 s, and then wait for 60."""
    assert Trial("minute from the first", "60 s", 80, 4, 10, answer_s=2).ratio() <= 1.25


def test_after_a_wait_one_request_tries_before_the_rest_follow():
    pace = Pace()
    pace.refused(Refusal(pace.leave(0), 1, 1), 0.2)
    pace.leave(1.2)
    assert pace.wait_s(1.2) > 0.2


def test_a_refusal_that_a_node_met_before_it_asked_the_pace_gives_a_small_gap():
    pace = Pace()
    pace.refused(Refusal(Departure(-inf, 0, 3), 60, 60), 0)
    pace.leave(60)
    assert 0 < pace.wait_s(60) <= 0.5


def test_nothing_leaves_before_the_longest_wait_is_over():
    pace = Pace()
    first, second, third = (pace.leave(0) for _ in range(3))
    for departure, wait_s in ((first, 2), (second, 30), (third, 1)):
        pace.refused(Refusal(departure, wait_s, wait_s), 1)
    assert pace.wait_s(1) == 30


def test_the_gap_fades_once_the_limit_is_gone():
    pace, now = Pace(), 0
    for _ in range(50):
        pace.leave(now)
        pace.refused(Refusal(pace.leave(now), 8, 8), now)
        now += 20
    for _ in range(100):
        pace.leave(now := now + pace.wait_s(now))
    assert pace.wait_s(now) < 0.001


@pytest.mark.parametrize("stated", ["", "0", "-5", "nan", "50, 50", "9" * 20])
def test_a_limit_that_makes_no_sense_is_ignored(stated):
    assert stated_per_minute({STATED_LIMIT: stated}) is None
    assert stated_per_minute({STATED_LIMIT: "50"}) == 50
