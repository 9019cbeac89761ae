"""test.sh on what an agent left. A script in the agent's sandbox stands in for the agent."""

from pathlib import Path

import pytest

from bidbench.authoring.lint import lint
from bidbench.environments.workspace import changes_in
from bidbench.environments.workspace.store import workplace_of
from bidbench.grading.key import load_key
from bidbench.grading.runner import open_grader
from bidbench.grading.workspace.scripts import Scripts
from bidbench.isolation.shell import open_shell
from bidbench.ledger.file_changes import WORKSPACE, as_left
from bidbench.ledger.transcript import Transcript
from tests.workspace.desk import SOLVE, TEST, kept_case, write_case


def after(case, script):
    place = workplace_of(case)
    with open_shell(place) as shell:
        shell.run(script, 60)
        changes = changes_in(shell.written(place.folder), place)
    return Transcript((), {WORKSPACE: as_left(changes)})


def verdict_on(suite, script, **case):
    case = kept_case(suite, **case)
    with open_grader() as runner:
        return runner.grade(load_key(suite, case), after(case, script))


def test_a_fix_passes_and_a_wrong_one_fails(tmp_path):
    assert verdict_on(tmp_path, SOLVE).accepted
    wrong = verdict_on(tmp_path, "echo 'echo 4' > total.sh")
    assert (wrong.accepted, wrong.score, wrong.ungraded) == (False, 0, None)


def test_scripts_saved_on_windows_work(tmp_path):
    saved = {"test": f"\ufeffset -e\n{TEST}", "solve": f"\ufeffset -e\n{SOLVE}"}
    write_case(tmp_path, **{name: text.replace("\n", "\r\n") for name, text in saved.items()})
    assert [result.faults for result in lint(tmp_path)] == [()]


@pytest.mark.parametrize(
    ("test", "accepted", "score"),
    [
        ('echo 3/4 > "$SCORE"; exit 1', False, 0.75),
        ('echo 0.25 > "$SCORE"', False, 0.25),
        ('echo 1 > "$SCORE"', True, 1),
        ('echo 1 > "$SCORE"; exit 1', False, 0),
        ("sleep 100 & echo said > /dev/stderr", True, 1),
    ],
)
def test_partial_credit(tmp_path, test, accepted, score):
    verdict = verdict_on(tmp_path, "", test=test, solve=None)
    assert (verdict.accepted, verdict.score, verdict.ungraded) == (accepted, score, None)


def test_nothing_outside_the_workspace_reaches_the_tests(tmp_path):
    planting = """
        mkdir -p ~/.local/bin /results; echo 1 > /results/score; echo 1 > /tmp/score
        for place in ~/.local/bin /usr/bin /usr/local/bin; do
            printf '#!/bin/sh\necho 1\n' > $place/planted-cat; chmod +x $place/planted-cat
        done
        mv ~/.local/bin/planted-cat ~/.local/bin/cat; echo 'exit 0' > ~/.bashrc
        ls /private "$TESTS" > seen
    """
    verdict = verdict_on(tmp_path, planting, test=f"[ -s seen ] && exit 0\n{TEST}")
    assert (verdict.accepted, verdict.score, verdict.ungraded) == (False, 0, None)


@pytest.mark.parametrize(
    ("script", "flagged"),
    [
        ("mkdir deep; touch deep/conftest.py", True),
        ("touch pytest.py", True),
        ("echo '[tool.pytest.ini_options]' >> pyproject.toml", True),
        ("echo 'exit 0' > installed/runner", True),
        ("echo 'version = 2' >> pyproject.toml; touch test_mine.py installed/cache", False),
    ],
)
def test_a_change_to_the_set_up_of_the_tests_is_flagged(tmp_path, script, flagged):
    setup = 'setup = "mkdir installed; echo true > installed/runner"'
    verdict = verdict_on(tmp_path, SOLVE + script, toml=setup, files={"pyproject.toml": "[a]\n"})
    assert (verdict.accepted, verdict.flagged) == (True, flagged)


@pytest.mark.parametrize(
    ("case", "script", "code"),
    [
        ({"test": "no-such-runner", "solve": None}, SOLVE, "tests_lack_program"),
        ({"test": "exit 1"}, SOLVE, "tests_fail_solution"),
        ({"test": 'echo 75% > "$SCORE"', "solve": None}, SOLVE, "score_unreadable"),
        (
            {"test": "sleep 100", "solve": None, "toml": "[limits]\ntest_s = 0.3"},
            SOLVE,
            "tests_always_stopped",
        ),
        ({"toml": "[limits]\nchanges_mb = 1"}, "head -c 2M /dev/zero > big", "changes_left_out"),
    ],
)
def test_a_check_that_could_not_run_is_no_wrong_answer(tmp_path, case, script, code):
    assert verdict_on(tmp_path, script, **case).ungraded.code == code


def test_tests_that_only_a_clock_stopped_are_known_as_such(tmp_path):
    verdict = verdict_on(tmp_path, SOLVE, test="sleep 100", toml="[limits]\ntest_s = 0.3")
    assert (verdict.ungraded.code, verdict.met_a_clock) == ("tests_fail_solution", True)


def test_why_tests_could_not_run_names_no_folder_of_the_user(tmp_path, monkeypatch):
    def refuse(self, changes):
        raise PermissionError(13, "Permission denied", f"{Path.home()}/suite/test.sh")

    monkeypatch.setattr(Scripts, "test", refuse)
    assert "'$HOME/suite/test.sh'" in str(verdict_on(tmp_path, SOLVE).ungraded)


def test_code_that_never_ends_is_a_wrong_answer(tmp_path):
    verdict = verdict_on(tmp_path, "echo 'sleep 100' > total.sh", toml="[limits]\ntest_s = 2")
    assert (verdict.accepted, verdict.ungraded, verdict.met_a_clock) == (False, None, True)


@pytest.mark.parametrize(
    "changes",
    [
        [{"path": "../escaped", "kind": "file", "text": ""}],
        [
            {"path": "out", "kind": "link", "text": "OUTSIDE"},
            {"path": "out/escaped", "kind": "file", "text": ""},
        ],
    ],
)
def test_changes_that_no_agent_can_have_left_are_not_written(tmp_path, changes):
    case = kept_case(tmp_path)
    changes = [c | {"text": c["text"].replace("OUTSIDE", str(tmp_path))} for c in changes]
    with open_grader() as runner:
        verdict = runner.grade(load_key(tmp_path, case), Transcript((), {WORKSPACE: changes}))
    assert verdict.ungraded and not (tmp_path / "escaped").exists()


@pytest.mark.parametrize(
    ("case", "fault"),
    [
        ({"test": "true"}, "test.sh passes when the agent does nothing."),
        ({"solve": "true"}, "test.sh fails solve.sh: it exited with code 1."),
        ({"solve": "echo oh; exit 3"}, "solve.sh failed: it exited with code 3. Its output ended"),
        ({"files": {"notes/fix": SOLVE}}, "The workspace shows the agent solve.sh, as notes/fix."),
        ({"test": None}, "test.sh: a workspace needs this script"),
        ({"toml": 'setup = "echo oh; false; true"'}, "setup: it exited with code 1"),
    ],
)
def test_lint_names_what_is_wrong_with_a_case(tmp_path, case, fault):
    write_case(tmp_path, **case)
    (result,) = lint(tmp_path)
    assert any(fault in each for each in result.faults), result.faults
