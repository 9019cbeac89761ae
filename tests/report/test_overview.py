"""The overview of a run with eleven settings, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.report.command import bidbench
from tests.report.made import listed, many_settings
from tests.runs import PLAIN, Play, make_run, make_suite

SETTINGS = [f"a-long-model-name/effort-{n}" for n in range(11)]
A, B = SETTINGS[:2]
CASES = [f"case-{n:02}" for n in range(16)]
# What goes wrong in the first repeat.
FAULTS = {
    (A, "case-01"): Play(right=False),
    (A, "case-02"): Play(right=False),
    (B, "case-02"): Play(right=False),
    (A, "case-03"): Play("deadline"),
    (A, "case-04"): Play("provider_error"),
    (B, "case-05"): Play("deadline"),
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    def play(slot):
        return FAULTS.get((slot.setting, slot.case), PLAIN) if slot.repeat == 1 else PLAIN

    root = tmp_path_factory.mktemp("overview")
    with pytest.MonkeyPatch.context() as patch:
        many_settings(patch, SETTINGS)
        run = make_run(root / "run", make_suite(root / "suite", {c: {} for c in CASES}), play)
    assert bidbench("report", run.path).exit_code == 0
    return run.path / "report/index.html"


def test_the_verdict_is_wholly_on_the_first_screen(visit, index):
    verdict = visit(index).locator("#verdict")
    expect(verdict).to_be_in_viewport(ratio=1)
    told = (f"Use {SETTINGS[2]}", "100.0%", "$0.0300", "Runner-up", "chance")
    assert all(text in verdict.inner_text() for text in told)


def test_the_grid_finds_what_one_setting_fails_and_another_passes(visit, index):
    page = visit(index)
    page.select_option("[name=fails]", A)
    assert listed(page) == ["case-01", "case-02", "case-03"]
    page.select_option("[name=passes]", B)
    assert listed(page) == ["case-01", "case-03"]
    page.select_option("[name=cause]", "infrastructure")
    assert listed(page) == ["case-04"]
    page.click("text=Clear the filters")
    expect(page.locator("output")).to_have_text("16 of 16")
    page.select_option("[name=cause]", "budget")
    assert listed(page) == ["case-03", "case-05"]


def test_filters_outlast_a_reload_and_a_visit_to_a_case(visit, index):
    page = visit(index)
    page.select_option("[name=fails]", B)
    page.fill("[name=text]", "02")
    page.reload()
    assert listed(page) == ["case-02"]
    page.locator(".grid .chip.fail").first.click()
    page.locator(".verdicts .chip").last.click()
    page.click("text=All cases")
    page.wait_for_url("**/index.html?*")
    assert (listed(page), page.input_value("[name=fails]")) == (["case-02"], B)


def test_the_settings_that_are_compared_come_first(visit, index):
    page = visit(index)
    page.select_option("[name=fails]", B)
    page.select_option("[name=passes]", SETTINGS[9])
    assert page.locator(".grid th").all_text_contents()[1:4] == [B, SETTINGS[9], A]
    first = page.locator(".grid .chip").first
    expect(first).to_have_accessible_name(f"case-02, {B}, repeat 1: wrong answer")


def test_counts_of_failures_lead_to_their_cases(visit, index):
    page = visit(index)
    page.locator("#failures tr", has_text=A).first.get_by_role("link", name="2").click()
    expect(page.locator("output")).to_have_text("2 of 16")
    assert listed(page) == ["case-01", "case-02"]
    expect(page.locator("#filters")).to_be_in_viewport()
    page.locator("#health").get_by_role("link", name="12 cases").click()
    expect(page.locator("output")).to_have_text("12 of 16")


def test_attempts_that_did_not_complete_are_in_plain_view_above_the_grid(visit, index):
    page = visit(index)
    page.click(".lede >> text=3 did not complete")
    rows = page.locator(".endings tbody tr")
    expect(rows.last).to_be_in_viewport()
    assert rows.count() == 3
    assert rows.last.bounding_box()["y"] < page.locator("#cases").bounding_box()["y"]


def test_the_headings_stay_in_view_as_the_grid_scrolls(visit, index):
    page = visit(index)
    page.locator("#grid .scroll").evaluate("e => { e.scrollIntoView(); e.scrollTop = 9999 }")
    assert page.locator("#grid .scroll").evaluate("e => e.scrollTop") > 100
    expect(page.locator(".grid thead th").nth(1)).to_be_in_viewport(ratio=0.99)


def test_eleven_settings_fit_a_desktop_and_a_phone_is_told_of_the_rest(visit, index):
    wide, phone = visit(index), visit(index, width=390)
    assert wide.locator("#grid .scroll").evaluate("e => e.scrollWidth == e.clientWidth")
    expect(wide.locator("#grid .beyond")).to_be_hidden()
    phone.locator("#grid").get_by_role("button", name="8 more columns →").click()
    expect(phone.locator("#grid .beyond button").first).to_contain_text("← 3 more columns")
    expect(phone.locator("#failures .beyond").first).to_contain_text("more columns")
    assert phone.evaluate("document.documentElement.scrollWidth") == 390


def test_a_row_is_one_tab_stop_and_focus_is_never_covered(visit, index):
    page = visit(index, width=390)
    on_top = """() => {
        const box = document.activeElement.getBoundingClientRect();
        const [left, top] = [box.left + 3, box.top + 3];
        return document.elementFromPoint(left, top) === document.activeElement;
    }"""
    page.locator(".grid a").first.focus()
    page.keyboard.press("Tab")
    assert page.inner_text(":focus") == "case-01"
    page.keyboard.press("ArrowRight")
    expect(page.locator(":focus")).to_have_accessible_name(f"case-01, {A}, repeat 1: wrong answer")
    for key, times in {"Right": 21, "Down": 14, "Left": 21, "Up": 15}.items():
        for _ in range(times):
            page.keyboard.press(f"Arrow{key}")
            assert page.evaluate(on_top), key
    expect(page.locator(":focus")).to_have_accessible_name(f"case-00, {A}, repeat 1: passed")


def test_an_agent_with_no_departures_has_a_row(visit, index):
    row = visit(index).locator(".part", has_text="Departures").locator("tbody tr")
    assert row.inner_text().split()[::2] == ["claude-code", "None."]


def test_without_scripts_the_cases_are_still_linked(visit, index):
    assert visit(index, java_script_enabled=False).locator("#plain a:visible").count() == 16


def test_a_large_grid_is_drawn_in_parts_and_filtered_whole(visit, tmp_path):
    suite = make_suite(tmp_path / "suite", {f"case-{n:03}": {} for n in range(130)})
    run = make_run(tmp_path / "run", suite, efforts=("low",), repeats=1)
    bidbench("report", run.path)
    page = visit(run.path / "report/index.html")
    assert len(listed(page)) == 100
    page.fill("[name=text]", "129")
    assert listed(page) == ["case-129"]
    page.fill("[name=text]", "")
    page.locator("#grid .scroll").evaluate("e => { e.scrollIntoView(); e.scrollTop = 99999 }")
    expect(page.locator(".grid tbody tr")).to_have_count(130)
