"""check.py."""

import socket
import sys

import pytest

from bidbench.audit import audit_run
from bidbench.authoring.lint import lint
from bidbench.errors import InputError
from bidbench.grading.graders import python_check
from bidbench.grading.runner import open_grader
from bidbench.isolation import python
from bidbench.stats.rows import rows_of
from tests.grading.judge import load
from tests.runs import Play, make_run


@pytest.fixture(scope="module")
def runner():
    with open_grader() as opened:
        yield opened


def keyed(suite, body, **files):
    code = f"import os, socket\ndef check(attempt):\n    {body}\n"
    return load(suite, private={"check.py": code} | files)[1]


@pytest.mark.parametrize(
    ("body", "score"),
    [
        ("return attempt.short_answer == open('key.txt').read()", 1),
        ("print('{\"score\": 1.0}', flush=True); return 'Rome' in attempt.answer", 0),
        ("import decimal, fractions, sqlite3; return 0.25", 0.25),
    ],
)
def test_what_the_function_returns_is_the_score(tmp_path, runner, body, score):
    verdict = runner.grade_text(keyed(tmp_path, body, **{"key.txt": "Paris"}), "Answer: Paris")
    assert (verdict.score, verdict.accepted, verdict.ungraded) == (score, score == 1, None)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("assert False, 'the secret answer'", "check_raised"),
        ("raise SystemExit(0)", "check_raised"),
        ("return 'the secret answer'", "check_returned"),
        ("return float('nan')", "check_returned"),
        ("pass", "check_returned"),
        ("os._exit(0)", "check_died"),
        ("while True: pass", "check_too_slow"),
    ],
)
def test_an_error_is_the_cases_fault(tmp_path, runner, monkeypatch, body, code):
    if code == "check_too_slow":
        monkeypatch.setattr(python_check, "TIME_LIMIT_S", 0.3)
    verdict = runner.grade_text(keyed(tmp_path, body), "Paris")
    assert (verdict.ungraded.code, verdict.blame, verdict.accepted) == (code, "case", False)
    assert "secret" not in verdict.model_dump_json()


def test_it_has_none_of_our_files_variables_or_network(tmp_path, runner):
    (outside := tmp_path / "outside").write_text("mine")
    with socket.create_server(("127.0.0.1", 0)) as ours:
        for body in (
            f"open({str(outside)!r})",
            f"open({str(outside)!r}, 'w')",
            "os.environ['PATH']",
            f"socket.create_connection({ours.getsockname()!r})",
        ):
            verdict = runner.grade_text(keyed(tmp_path / "suite", f"{body}; return True"), "Paris")
            assert verdict.ungraded.code == "check_raised", body
    assert outside.read_text() == "mine"


@pytest.mark.parametrize(
    ("code", "message"),
    [("def check(:", "line 1"), ("def grade(attempt): ...", "it needs a function")],
)
def test_code_that_could_never_run_is_refused_before_a_run(tmp_path, code, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, private={"check.py": code})


def test_lint_shows_the_error_that_a_wrong_answer_would_raise(tmp_path):
    body = "return int(attempt.answer) == int(open('key.csv').read())"
    keyed(tmp_path, body, **{"solution.txt": "5", "key.csv": "4"})
    (found,) = lint(tmp_path)
    assert "no grader reads it" not in str(found)
    assert "solution.txt is rejected" in found.faults[0]
    assert "raised ValueError at line 3. (invalid literal" in found.faults[1]


def test_an_error_loses_the_attempt_and_an_audit_with_no_sandbox_runs_nothing(
    tmp_path, monkeypatch
):
    keyed(tmp_path / "suite", "return int(attempt.answer) == 4")
    said = {"low": "four", "high": "4"}
    run = make_run(
        tmp_path / "run", tmp_path / "suite", lambda s: Play(text=said[s.setting]), repeats=1
    )
    low, high = rows_of(run)
    assert (low.accepted, low.cause, high.accepted) == (False, "infrastructure", True)
    assert low.detail == "check.py raised ValueError at line 3."
    audit = audit_run(run.path)
    assert not audit.faults and "1 attempt could not be graded" in str(audit)

    def no_backend():
        raise InputError("No sandbox works here.")

    monkeypatch.setattr(python, "choose_backend", no_backend)
    audit = audit_run(run.path)
    assert not audit.faults and "check.py was not run" in str(audit)
    assert "check" not in sys.modules


def test_a_machine_too_slow_for_the_check_passes_the_audit(tmp_path, monkeypatch):
    keyed(tmp_path / "suite", "return True")
    run = make_run(tmp_path / "run", tmp_path / "suite", lambda slot: Play(text="4"), repeats=1)
    monkeypatch.setattr(python_check, "TIME_LIMIT_S", 0)
    audit = audit_run(run.path)
    assert audit.intact and audit.verdicts_checked
    assert "stand as stored" in audit.notes[-1]
