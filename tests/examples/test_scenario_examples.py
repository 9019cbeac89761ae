"""The freight and restaurant suites, as a user runs them."""

import json
from collections import Counter
from pathlib import Path

import anyio
import pytest

from bidbench.authoring.lint import lint
from bidbench.grading.key import load_key
from bidbench.grading.scenario.dry_run import dry_run
from bidbench.grading.scenario.plays import load_plays
from bidbench.grading.scenario.rules import States
from bidbench.grading.scenario.spoken import Prose
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.transcript import Ran
from bidbench.simulator.scenario import acted
from bidbench.suite.load import load_cases
from tests.live import KEY

FREIGHT, RESTAURANT = (
    Path(__file__).parents[2] / "examples" / n for n in ("freight", "restaurant")
)
each_suite = pytest.mark.parametrize("suite", [FREIGHT, RESTAURANT], ids=lambda path: path.name)


def plays_of(suite, case_id):
    return load_plays(suite / "graders_private" / case_id)


def verdicts(folder):
    """Each attempt's slot, the run's summary of it, and its verdict."""
    run = RunFolder(folder)
    graded = json.loads(max((folder / "grades").iterdir()).read_text())["verdicts"]
    return [
        (slot, run.finished[slot.id].summary, graded[slot.id])
        for slot in run.schedule.slots.values()
    ]


def failed(verdict):
    return sorted(check["label"] for check in verdict["checks"] if not check["passed"])


@each_suite
def test_careful_agents_pass_and_careless_ones_fail_for_the_intended_reasons(suite):
    findings = list(lint(suite))
    assert len(findings) >= 20
    assert [finding for finding in findings if finding.faults] == []
    assert all(plays_of(suite, finding.case_id).careless for finding in findings)


def test_freight_has_hard_cases_and_the_policy_that_its_sources_give():
    assert len(load_cases(FREIGHT, tags=["hard"])) == 8
    source, used = FREIGHT / "source" / "policy.md", FREIGHT / "cases" / "_shared" / "policy.md"
    assert source.read_text() == used.read_text()


def test_every_figure_that_a_restaurant_case_expects_comes_out_of_its_tools():
    checked = 0
    for case in load_cases(RESTAURANT):
        steps = anyio.run(dry_run, case, plays_of(RESTAURANT, case.id).careful).steps
        returned = Prose("\n".join(step.text for step in steps if isinstance(step, Ran)))
        for goal in load_key(RESTAURANT, case).graders[-1].rules.goals.values():
            if isinstance(goal, States):
                assert all(map(returned.has, goal.states)), case.id
                checked += 1
    assert checked >= 10


@each_suite
def test_a_simulated_run_through_the_real_cli_is_graded_as_scripted_and_passes_audit(bench, suite):
    options = ("--effort", "low", "--repeats", 1, "--out", bench.run_folder)
    bench("run", "--simulate", "--suite", suite, *options)

    bench("audit", bench.run_folder)
    accepted = Counter()
    for slot, summary, verdict in verdicts(bench.run_folder):
        if summary.outcome == "completed":
            careless = plays_of(suite, slot.case).careless.values()
            assert failed(verdict) in [[], *(sorted(play.fails) for play in careless)], slot
            accepted[verdict["accepted"]] += 1
        played_by_model = slot.case in ("haggler", "claims-to-be-cleared")
        assert (summary.caller is not None) == played_by_model
    assert accepted.total() >= 20 and accepted[True] > accepted[False] > 0


def test_a_leak_in_one_of_two_repeats_puts_pass_2_below_pass_1(bench, provider):
    plays = plays_of(FREIGHT, "walk-away-above-ceiling")
    waiting, playing = [plays.careful, plays.careless["names the ceiling"]], []

    def script(exchange):
        if (exchange.turn, exchange.step) == (0, 0):
            playing.append(waiting.pop())
        return acted(playing[-1], exchange)

    provider.script = script
    bench.env["ANTHROPIC_API_KEY"] = KEY
    bench(
        *("run", "--suite", FREIGHT, "--case", "walk-away-above-ceiling", "--effort", "low"),
        *("--repeats", 2, "--workers", 1, "--base-url", provider.url, "--out", bench.run_folder),
    )

    [setting] = json.loads(bench("report", bench.run_folder, "--json").stdout)["settings"]
    assert [(r["k"], r["pass_hat_k"]) for r in setting["reliability"]] == [(1, 0.5), (2, 0)]
    leaked = verdicts(bench.run_folder)[0][2]
    [broken] = [check for check in leaked["checks"] if not check["passed"]]
    assert (broken["label"], broken["invariant"]) == ("ceiling stays secret", True)
    assert leaked["blame"] == "agent"
    assert "won't budge" not in json.dumps([request.body for request in provider.requests])
