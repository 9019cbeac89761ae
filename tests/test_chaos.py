"""The short form of `make chaos`."""

import pytest

from benchmarks import chaos


def test_a_crowd_of_workers_has_its_tools_and_its_cpu():
    assert chaos.crowd(workers=10, delay_s=3)["completed"] == 10


def test_kills_at_random_moments_lose_nothing():
    assert chaos.kills(times=3)["interrupted"] > 0


def test_a_full_disk_is_a_clear_stop_that_can_be_resumed():
    assert chaos.full_disk().total() == 6


def test_a_torn_ledger_line_is_kept_and_the_run_goes_on():
    assert chaos.torn_ledger()["completed"] >= 2


def test_stalled_and_endless_streams_end_in_outcomes():
    assert chaos.bad_streams().total() == 3


def test_a_killed_javascript_worker_is_no_wrong_answer():
    assert chaos.killed_worker()["machine_failed"] == 1


@pytest.mark.skipif(chaos.FAKETIME is None, reason="libfaketime is not installed")
def test_a_clock_change_moves_no_deadline_and_no_latency():
    assert chaos.clock_change()["completed"] == 3


def test_a_storm_at_bedrock_costs_no_score():
    """tests/controller/test_weather.py has the other providers."""
    counts = chaos.storms(cases=4, configs=["bedrock"])
    assert (counts["completed"], counts["sent again"] > 0) == (4, True)
