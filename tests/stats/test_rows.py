import subprocess
import sys

import pytest

import bidbench
from bidbench.errors import CheckFailedError, InputError
from bidbench.ledger.grades import Verdict
from bidbench.ledger.writer import take_run
from bidbench.stats.figures import figures_of
from bidbench.stats.rows import rows_of
from tests.runs import Play, make_run, make_suite

PLAYS = {"00001": Play(), "00002": Play(right=False), "00003": Play(outcome="deadline")}


@pytest.fixture
def make(tmp_path):
    suite = make_suite(tmp_path / "suite")
    return lambda **options: make_run(
        tmp_path / "run", suite, lambda slot: PLAYS.get(slot.id), repeats=1, **options
    )


def test_a_row_has_its_attempts_figures_and_unknown_is_never_zero(make):
    right, wrong, late, never = rows_of(make())
    assert (right.setting, right.case, right.repeat, right.simulated) == ("low", "alpha", 1, True)
    assert (right.responses, right.prompt_tokens, right.output_tokens) == (2, 2000, 200)
    assert right.cost_usd == pytest.approx((2000 * 0.10 + 200 * 0.50) / 1e6)
    assert [(row.accepted, row.cause) for row in (right, wrong, late, never)] == [
        (True, None),
        (False, "wrong_answer"),
        (False, "budget"),
        (None, None),
    ]
    assert [row.score for row in (right, wrong, late, never)] == [1, 0, 0, None]
    assert (late.output_tokens, late.cost_is_lower_bound) == (None, True)
    assert {never.outcome, never.responses, never.cost_usd, never.elapsed_s} == {None}


def test_a_row_has_the_partial_credit_of_its_verdict_only_if_it_completed(make):
    run = make()
    for attempt in ("00002", "00003"):
        run.grades.verdicts[attempt] = Verdict(accepted=False, score=0.4, checks=())
    rows = rows_of(run)
    assert [(row.accepted, row.score) for row in rows[1:3]] == [(False, 0.4), (False, 0)]
    assert [s.delivery_score for s in figures_of(run, rows)] == [0.5, 0.4]


def test_before_grading_only_a_completed_attempt_is_undecided(make):
    assert [row.accepted for row in rows_of(make(grade=False))] == [None, None, False, None]


def test_an_unsealed_attempt_is_running_or_else_interrupted(make):
    run = make(unsealed=["00001"])
    with take_run(run.path):
        row = rows_of(run)[0]
    assert (row.running, row.outcome, row.accepted) == (True, None, None)
    row = rows_of(run)[0]
    assert (row.running, row.outcome, row.accepted) == (False, "interrupted", False)
    assert (row.cost_is_lower_bound, row.prompt_tokens, row.elapsed_s) == (True, None, None)
    assert row.cost_usd == pytest.approx((2000 * 0.10 + 100 * 0.50) / 1e6)


@pytest.mark.parametrize("left", [None, b"", b"\0\0\n\0", b"?\n"])
def test_an_attempt_that_left_no_readable_evidence_has_an_unknown_cost(make, left):
    run = make(unsealed=["00001"])
    file = run.path / "evidence/00001.jsonl"
    file.unlink() if left is None else file.write_bytes(left)
    assert (rows_of(run)[0].outcome, rows_of(run)[0].cost_usd) == ("interrupted", None)


def test_a_notebook_gets_records_figures_transcripts_and_the_audit(make):
    run = bidbench.load_run(str(make().path))
    assert repr(run) == "<simulated run run: 3 of 4 attempts ended>"
    assert [record["accepted"] for record in run.records()] == [True, False, False, None]
    assert [record["score"] for record in run.records()] == [1, 0, 0, None]
    assert [(s.name, s.delivery_score) for s in run.settings] == [("low", 0.5), ("high", 0)]
    assert run.transcript("00002").answer == run.transcript(run.rows[1]).answer == '{"total": -1}'
    assert run.transcript("00004").steps == ()
    assert run.audit().intact
    with pytest.raises(InputError, match="no attempt"):
        run.transcript("1")
    (run.path / "evidence/00002.jsonl").write_text("")
    with pytest.raises(CheckFailedError, match="changed"):
        run.transcript("00002")


def test_importing_the_package_loads_nothing_heavy():
    code = "import bidbench.cli.main, sys; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
