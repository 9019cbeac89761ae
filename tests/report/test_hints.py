"""The commands that the output suggests can be typed as they stand."""

import re

import pytest
from click.testing import CliRunner

from bidbench.cli.main import main
from bidbench.grading.run import grade_run
from bidbench.ledger.records import Replaced
from bidbench.ledger.writer import take_run
from tests.runs import PLAIN, Play, make_run, make_suite, play_due

LOST = Play(outcome="provider_error")


def printed(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False).output


@pytest.fixture
def runs(tmp_path):
    def lost(slot):
        return LOST if slot.repeat == 1 else None

    suite = make_suite(tmp_path / "suite")
    whole = make_run(tmp_path / "secret" / "old", suite)
    return whole.path, make_run(tmp_path / "secret" / "my run", suite, lost).path


def test_a_hint_names_the_run_that_needs_it(runs):
    old, new = runs
    for command in (["status", new], ["audit", new], ["report", old, new], ["compare", old, new]):
        text = printed(*command)
        assert f"`bidbench resume '{new}' --replace-lost`" in text
        assert "RUN" not in text and f"resume {old}" not in text
    assert f"`bidbench resume '{new}'`" in printed("show", new)
    assert "against low in run old" in printed("compare", old, new)


@pytest.mark.parametrize(("working", "shown"), [(".", "secret/old"), ("suite", "old")])
def test_a_page_names_no_folder_above_the_working_one(runs, tmp_path, monkeypatch, working, shown):
    monkeypatch.chdir(tmp_path / working)
    printed("report", *runs, "--out", tmp_path / "pages")
    pages = "".join(file.read_text() for file in (tmp_path / "pages").rglob("*.*"))
    assert f"bidbench show {shown} 00001" in pages
    assert str(tmp_path) not in pages and not re.search(r"\bRUN\b", pages)


@pytest.mark.parametrize(("outage", "broken_check"), [(True, False), (False, True), (True, True)])
def test_lost_attempts_get_only_the_advice_that_helps(tmp_path, outage, broken_check):
    suite = make_suite(tmp_path / "suite")
    if broken_check:
        (suite / "graders_private/beta/check.py").write_text("def check(attempt): 1 / 0")
    run = make_run(tmp_path / "run", suite, lambda s: LOST if outage and s.id == "00001" else PLAIN)
    gate = CliRunner().invoke(main, ["report", str(run.path), "--fail-under", "1"]).stderr
    for text in (gate, *(printed(name, run.path) for name in ("status", "show", "audit"))):
        advice = "--replace-lost" in text, "bidbench grade" in text
        assert advice == (outage, broken_check), text


def test_a_failure_that_may_not_be_the_models_is_named(tmp_path):
    def play(slot):
        return Play(outcome="unclassified") if slot.id == "00002" else PLAIN

    run = make_run(tmp_path / "run", make_suite(tmp_path / "suite"), play).path
    for command in ("report", "compare"):
        assert "unknown reason: 00002. They score 0" in printed(command, run)
    assert "HTTP 400" in printed("show", run, "00002")


def test_more_cases_are_not_advised_before_lost_attempts_are_replaced(tmp_path):
    def play(slot):
        return LOST if slot.id == "00001" else Play(right=slot.id not in ("00003", "00005"))

    suite = make_suite(tmp_path / "suite", {f"c{n}": {} for n in range(8)})
    run = make_run(tmp_path / "run", suite, play, repeats=1).path
    for command in ("report", "compare"):
        assert re.search("more cases.*Replace the lost attempts first", printed(command, run))


def test_a_lost_attempt_and_its_replacement_name_each_other(tmp_path):
    suite = make_suite(tmp_path / "suite")
    path = make_run(tmp_path / "run", suite, lambda s: LOST if s.id == "00001" else PLAIN).path
    with take_run(path) as (_, ledger):
        ledger.append(Replaced(attempts=("00001",)))
        assert "8 of 8 attempts ended, 1 to be replaced\n" in printed("status", path)
        play_due(ledger, lambda slot: PLAIN)
    grade_run(path)
    lost = printed("show", path, 1)
    assert "attempt 00009 replaces it" in lost and "Result: provider error" in lost
    printed("report", path)
    for text in (printed("show", path, 9), (path / "report/cases/alpha.html").read_text()):
        assert "It replaces 1 lost attempt: 00001." in text


def test_an_attempt_that_may_be_wrong_is_not_called_completed(tmp_path):
    run = make_run(tmp_path / "run", make_suite(tmp_path / "suite"), lambda _: Play(right=False))
    assert re.search(r"Outcomes +8 answered\nPassed +0 of 8", printed("status", run.path))
