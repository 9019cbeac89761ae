import json

import pytest
from click.testing import CliRunner

from bidbench.cli.main import main
from bidbench.ledger.records import Closed, Paused
from bidbench.ledger.writer import take_run
from bidbench.reasons import quoted
from tests.runs import Play, make_run, make_suite


@pytest.fixture
def make(tmp_path):
    suite = make_suite(tmp_path / "suite")
    return lambda *play, **options: make_run(tmp_path / "run", suite, *play, **options).path


def shown(path, *options):
    result = CliRunner().invoke(main, ["status", str(path), *options], catch_exceptions=False)
    assert result.exit_code == 0
    return json.loads(result.output) if options else result.output


def half(slot):
    return Play(elapsed_s={"low": 9.7, "high": 49.7}[slot.setting]) if slot.repeat == 1 else None


def test_a_finished_run_shows_outcomes_and_cost(make):
    path = make(lambda slot: Play(outcome="refusal" if slot.id == "00001" else "completed"))
    status = shown(path, "--json")
    assert (status["state"], status["accepted"], status["time_left_s"]) == ("finished", 7, 0)
    assert status["outcomes"] == {"completed": 7, "refusal": 1}
    assert (status["cost_usd"], status["cost_is_lower_bound"]) == (pytest.approx(0.0024), False)
    assert "(simulated)" in shown(path)


def test_time_left_follows_each_settings_pace_and_the_workers(make):
    path = make(half, grade=False)
    with take_run(path):
        status = shown(path, "--json")
    assert (status["state"], status["ended"], status["never_started"]) == ("running", 4, 4)
    assert status["time_left_s"] == (2 * 10 + 2 * 50) / 4


def test_a_pause_is_shown_until_it_has_passed(make):
    path = make(half)
    with take_run(path) as (_, ledger):
        ledger.append(Paused(reason=quoted("rate limited"), wait_s=3600))
        assert "paused: rate limited" in shown(path)
        assert shown(path, "--json")["time_left_s"] > 3000
        ledger.append(Paused(reason=quoted("rate limited"), wait_s=0))
        assert shown(path, "--json")["state"] == "running"


def test_a_stopped_run_says_why_and_how_to_go_on(make):
    path = make(half, unsealed=["00004"])
    for words in (
        "stopped: its controller was killed",
        "1 interrupted",
        "at least $",
        "bidbench resume",
    ):
        assert words in shown(path)
    with take_run(path) as (_, ledger):
        ledger.append(Closed(reason=quoted("HTTP 500: \x1b[2J")))
    assert "stopped: HTTP 500: \\x1b[2J" in shown(path)


def test_before_any_attempt_the_time_left_is_unknown(make):
    assert shown(make(lambda slot: None), "--json")["time_left_s"] is None
