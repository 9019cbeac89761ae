import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from click.testing import CliRunner

from bidbench.cli.main import main
from bidbench.errors import InputError
from bidbench.grading.key import key_digests
from bidbench.grading.run import complete_grades, grade_attempt, grade_run
from bidbench.grading.runner import open_grader
from bidbench.grading.salts import salt_for
from bidbench.grading.store import frozen_key, keep_key, latest_key
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Graded
from bidbench.ledger.writer import take_run
from bidbench.replay.result import replay
from bidbench.replay.terms import terms_of
from tests.runs import Play, make_run, make_suite, wire_entries

EXPECTED = "graders_private/alpha/expected.json"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BIDBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def suite(tmp_path):
    return make_suite(tmp_path / "suite")


@pytest.fixture
def run(tmp_path, suite):
    """Alpha at low, alpha at high, beta at low, beta at high. The first is wrong."""
    play = {"play": lambda slot: Play(right=slot.id != "00001")}
    return make_run(tmp_path / "run", suite, repeats=1, **play)


def freeze(suite, ids):
    argv = [sys.executable, "-m", "bidbench.grading", "freeze", suite]
    return subprocess.run(argv, input=json.dumps(ids), capture_output=True, text=True, check=False)


def accepted(grades):
    return [verdict.accepted for verdict in grades.verdicts.values()]


def test_freezing_prints_digests_and_keeps_a_private_copy(suite, cache):
    printed = json.loads(freeze(suite, ["alpha"]).stdout)
    assert printed == {"alpha": salt_for(suite).applied("alpha", key_digests(suite, "alpha"))}
    (copy,) = (cache / "graders").iterdir()
    assert [path.stat().st_mode & 0o777 for path in (copy, copy.parent)] == [0o700, 0o700]
    assert (copy / EXPECTED).read_bytes() == (suite / EXPECTED).read_bytes()


def test_freezing_a_bad_key_is_one_message(suite):
    (suite / EXPECTED).write_text("{")
    result = freeze(suite, ["alpha", "beta"])
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert EXPECTED in result.stderr


def test_runs_that_freeze_at_once_share_one_whole_copy(run, suite, cache):
    case = run.cases["alpha"]
    for _ in range(10):
        shutil.rmtree(cache, ignore_errors=True)
        with ThreadPoolExecutor(6) as pool:
            assert len(set(pool.map(keep_key, [suite] * 6, [case] * 6))) == 1
        (copy,) = (cache / "graders").iterdir()
        assert key_digests(copy, "alpha") == run.manifest.graders["alpha"]


def test_a_damaged_copy_is_never_used_and_the_next_freeze_mends_it(run, suite, cache, tmp_path):
    case = run.cases["alpha"]
    keep_key(suite, case)
    (copy,) = cache.glob(f"graders/*/{EXPECTED}")
    copy.write_text('{"total": -1}')
    copy.with_name("rules.toml").touch()
    with pytest.raises(InputError, match=r"expected\.json missing.*--suite"):
        frozen_key(run, case, tmp_path / "nowhere")
    keep_key(suite, case)
    assert frozen_key(run, case, tmp_path / "nowhere").expected == {"total": 731_000}


@pytest.mark.parametrize("edit", ["change", "remove"])
def test_later_edits_to_the_suite_do_not_touch_a_run(run, suite, edit):
    for case in run.cases.values():
        keep_key(suite, case)
    (suite / EXPECTED).write_text('{"total": -1}') if edit == "change" else shutil.rmtree(suite)
    assert grade_run(run.path, frozen=True) == []
    assert RunFolder(run.path).grades == run.grades


def test_grading_again_names_the_change_and_keeps_the_earlier_grade(run, suite):
    (suite / EXPECTED).write_text('{"total": -1}')
    result = CliRunner().invoke(main, ["grade", str(run.path)], catch_exceptions=False)
    assert result.exit_code == 0
    assert f"a change made since the run began: {EXPECTED} changed" in result.output
    again = RunFolder(run.path)
    assert [accepted(again.grades_of(record)) for record in again.of_kind(Graded)] == [
        [False, True, True, True],
        [True, False, True, True],
    ]


def test_answers_to_another_question_are_refused(run, suite):
    (suite / "cases/alpha/tab.csv").write_text("other numbers")
    assert grade_run(run.path) == []
    (suite / EXPECTED).write_text('{"total": -1}')
    with pytest.raises(InputError, match="alpha: sources: not what this run was asked"):
        grade_run(run.path)
    assert len(RunFolder(run.path).of_kind(Graded)) == 2


def test_a_new_label_does_not_make_another_question(run, suite):
    make_suite(suite, {"alpha": {"title": "New", "tags": ["x"], "expected": {"total": -1}}})
    assert grade_run(run.path) == [f"{EXPECTED} changed"]


def test_a_moved_suite_must_be_named(run, suite, tmp_path):
    moved = suite.rename(tmp_path / "moved")
    with pytest.raises(InputError, match="give --suite"):
        grade_run(run.path)
    assert grade_run(run.path, moved) == []


def test_a_run_that_is_going_on_is_not_graded(run):
    with take_run(run.path), pytest.raises(InputError, match="another bidbench"):
        grade_run(run.path)


def test_grades_hold_no_private_answer(tmp_path, suite):
    run = make_run(tmp_path / "wrong", suite, lambda slot: Play(right=False))
    files = [path for path in run.path.rglob("*") if path.is_file()]
    assert not [path for path in files if b"731000" in path.read_bytes()]


@pytest.mark.parametrize(
    ("outcome", "blame"),
    [("output_limit", "agent"), ("provider_error", "infrastructure"), ("violation", None)],
)
def test_a_right_answer_is_not_accepted_unless_the_attempt_completed(
    tmp_path, suite, outcome, blame
):
    run = make_run(tmp_path / "cut", suite, lambda slot: Play(outcome=outcome), repeats=1)
    assert {(v.accepted, v.blame) for v in run.grades.verdicts.values()} == {(False, blame)}


def test_a_caller_that_fails_is_blamed(run):
    case, rules = run.cases["alpha"], terms_of(run.manifest, "low")["agent"]
    said = wire_entries(rules, "Hello", {}, Play(text="How can I help?"))
    refused = wire_entries(rules, "How can I help?", {}, Play(outcome="refusal"))
    entries = [*said, *(replace(entry, lane="caller") for entry in refused)]
    with open_grader() as grader:
        replayed = replay(entries, {"agent": rules, "caller": rules})
        verdict = grade_attempt(grader, frozen_key(run, case), replayed)
    assert (verdict.accepted, verdict.blame) == (False, "caller")


def test_a_forecast_that_did_not_complete_keeps_its_baseline_and_has_no_error(tmp_path):
    item = {"id": "a", "unit_price": 10.0, "quantity": 2.0, "baseline": 8.0}
    fields = {"kind": "price_forecast", "expected": {"forecasts": [item]}}
    suite = make_suite(tmp_path / "forecasts", {"prices": fields})
    run = make_run(tmp_path / "cut", suite, lambda slot: Play(outcome="output_limit"), repeats=1)
    assert run.grades.verdicts["00001"].metrics == {"baseline_error": pytest.approx(0.2)}


def test_resuming_does_not_undo_a_corrected_grade(run, suite):
    (suite / EXPECTED).write_text('{"total": -1}')
    grade_run(run.path)
    corrected = RunFolder(run.path)
    assert complete_grades(run.path) == [f"{EXPECTED} changed"]
    assert RunFolder(run.path).chain.head == corrected.chain.head
    assert latest_key(corrected, corrected.cases["alpha"]).expected == {"total": -1}
