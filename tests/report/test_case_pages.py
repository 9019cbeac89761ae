"""What a case's page says of a failure, in Chromium."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.report.command import bidbench
from tests.report.made import CODE, function_run, listed
from tests.runs import Play, make_run, make_suite

STORED = Path(__file__).parents[1] / "stored/format-1"


@pytest.fixture(scope="module")
def scenarios(tmp_path_factory):
    root = shutil.copytree(STORED / "scenarios", tmp_path_factory.mktemp("stored") / "scenarios")
    for command in ("grade", "report"):
        assert bidbench(command, root / "run", "--suite", root / "suite").exit_code == 0
    return root / "run"


def test_the_grid_is_filtered_by_the_invariant_that_was_broken(visit, scenarios):
    page = visit(scenarios / "report/index.html")
    page.select_option("[name=result]", "invariant")
    assert listed(page) == ["book-posted-rate", "haggler"]
    page.select_option("[name=invariant]", "rate within ceiling")
    assert listed(page) == ["haggler"]
    page.locator(".card", has_text="Only missed a goal").last.get_by_role("link").last.click()
    expect(page.locator(".grid tbody tr")).to_contain_text(["refund-approved"])


def test_a_finding_links_to_the_marked_call_in_its_turn(visit, scenarios):
    page = visit(scenarios / "report/cases/book-posted-rate.html")
    turns = page.locator(".attempt[open] .turn").all_inner_texts()
    assert turns == ["Turn 1", "Turn 2", "Turn 3"]
    page.click("text=Go to the step")
    step = page.locator(".breach:target")
    expect(step).to_be_in_viewport()
    assert "Broke the invariant: verify before booking" in step.inner_text()
    assert "Called book_load" in step.inner_text()
    assert page.locator(".breach").count() == 1


def test_the_terminal_marks_the_same_call(scenarios):
    out = bidbench("show", scenarios, "6").stdout
    assert "--- Turn 2 ---" in out
    assert "  rate: 1300\n  ^^^ Broke the invariant: verify before booking" in out


def test_a_second_click_on_a_chip_reopens_its_attempt(visit, scenarios):
    page = visit(scenarios / "report/cases/haggler.html")
    chip, attempt = page.get_by_role("link", name="low, repeat 1: passed"), page.locator(".attempt")
    chip.click()
    expect(attempt.first).to_have_attribute("open", "")
    attempt.first.locator("summary").first.click()
    expect(attempt.first).not_to_have_attribute("open", "")
    chip.click()
    expect(attempt.first).to_have_attribute("open", "")


def test_a_function_shows_its_code_and_the_test_that_failed(visit, tmp_path):
    run = function_run(tmp_path)
    bidbench("report", run)
    page = visit(run / "report/cases/size.html")
    [finding] = page.locator(".checks li:visible").all_inner_texts()
    assert finding.startswith("hidden test 6")
    shown = page.inner_text(".attempt")
    assert all(text in shown for text in (CODE, "6 checks passed", "--show-answers"))
    assert "\\n" not in shown
    assert "the last" not in page.content().partition("<body>")[2].partition("<script>")[0]

    bidbench("report", run, "--show-answers")
    page = visit(tmp_path / "run-answers/cases/size.html")
    page.click("text=See the test")
    told = 'Hidden test 6: the last Arguments ["last"] Should return 4'
    assert page.inner_text(":target").split() == told.split()


def test_the_failed_test_is_found_in_grades_of_format_1():
    run, suite = STORED / "graders/run", STORED / "graders/suite"
    assert "Should return" in bidbench("show", run, "8", "--suite", suite, "--show-answers").stdout


@pytest.mark.parametrize("outcome", ["deadline", "connection_failed", "response_limit"])
def test_the_last_step_of_an_attempt_that_did_not_complete_has_the_error(visit, tmp_path, outcome):
    suite = make_suite(tmp_path / "suite", {"a": {}})
    run = make_run(tmp_path / "run", suite, lambda _: Play(outcome), efforts=("low",), repeats=1)
    bidbench("report", run.path)
    last = visit(run.path / "report/cases/a.html").locator(".steps > li").last
    assert run.finished["00001"].summary.detail in last.inner_text().partition("Error")[2]
