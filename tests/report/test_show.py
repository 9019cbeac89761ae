import json

import pytest

from bidbench.report.terminal.printing import print_summary
from tests.report.command import bidbench
from tests.report.made import CODE, function_run
from tests.runs import PLAIN, Play, make_run, make_suite

CASES = {"alpha": {"expected": {"total": 86_753_091}}, "beta": {}, "gamma": {}}


def play(slot):
    if slot.case == "alpha" and slot.setting == "low":
        return Play(text='[bold]\x1b[2J {"total": 12}', scripts=(("1 +\n1", "2"),))
    return Play("deadline") if (slot.case, slot.repeat) == ("beta", 2) else PLAIN


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("show")
    return make_run(root / "run", make_suite(root / "suite", CASES), play)


def listed(*arguments):
    lines = bidbench("show", *arguments).stdout.splitlines()
    return [line.split()[0] for line in lines if line.startswith("  ")]


def test_the_list_has_each_failure_with_its_reason(run):
    out = bidbench("show", run.path).stdout
    assert "alpha\n  00001  low   repeat 1  wrong answer - total: The value 12 is wrong.\n" in out
    assert all(
        text in out for text in ("repeat 2  deadline", "4 of 12 graded attempts", "Simulated")
    )
    assert listed(run.path) == ["00001", "00007", "00010", "00009"]
    assert listed(run.path, "--setting", "high") == ["00010"]
    assert listed(run.path, "--case", "gamma", "--setting", "low") == ["00005", "00011"]


def test_an_attempt_is_printed_as_text_and_its_answer_only_on_request(run):
    out = bidbench("show", run.path, "1").stdout
    told = (
        "  1 +\n  1\n",
        "[bold]\\x1b[2J",
        "FAILED total: The value 12 is wrong",
        "Add --show-answers",
    )
    assert all(text in out for text in told)
    assert "86753091" not in out
    assert "86753091" in bidbench("show", run.path, "00001", "--show-answers").stdout


def test_an_attempt_that_did_not_complete_says_why(run):
    out = bidbench("show", run.path, "9").stdout
    assert "[model] Did not finish\n  Error:\n    It ended as deadline" in out


def test_a_function_is_printed_as_code_with_only_the_test_that_failed(tmp_path):
    out = bidbench("show", function_run(tmp_path), "1", "--show-answers").stdout
    assert all(line in out for line in CODE.splitlines())
    assert json.dumps(CODE) not in out
    assert "Hidden test 6: the last" in out
    assert "Hidden test 5" not in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["99"], "no attempt '99'"),
        (["alpha"], "Give --case alpha"),
        (["--setting", "max"], "It has low, high"),
        (["--show-answers"], "for one attempt"),
        (["1", "--case", "beta"], "leave ATTEMPT out"),
    ],
)
def test_a_wrong_name_gets_a_clear_error(run, arguments, message):
    result = bidbench("show", run.path, *arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_the_end_of_a_run_names_the_failed_cases(run, capsys):
    print_summary(run)
    out = capsys.readouterr().out
    assert "2 cases of 3 had a failed attempt:\n  alpha: 2 in low\n  beta: 1 in low, 1 in" in out
    assert f"bidbench show {run.path}" in out
