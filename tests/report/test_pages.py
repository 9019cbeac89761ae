"""The pages in Chromium, opened from files."""

import pytest

from tests.report.command import bidbench
from tests.report.made import listed
from tests.runs import PLAIN, Play, make_run, make_suite

MARKUP = '</pre><script>window.ran = 1</script><img src="x" onerror="window.ran = 1">{{ 7*7 }}'
ODD = "größe 1+1"
CASES = {
    "alpha": {"workflow": "takeoffs", "tier": "basic", "tags": ["Drainage"]},
    "beta": {"workflow": '"><b>w', "tier": "expert", "title": MARKUP, "prompt": MARKUP},
    ODD: {"kind": "blocked"},
}


def play(slot):
    if slot.case == "beta" and slot.repeat == 2:
        text = MARKUP + "\ud800\x00" + "w" * 900
        return Play(text=text, thinking=MARKUP, scripts=((MARKUP, "r" * 300_000),))
    return Play("provider_error", error=MARKUP) if slot.case == ODD else PLAIN


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("pages")
    run = make_run(root / "run", make_suite(root / "suite", CASES), play, repeats=16)
    assert bidbench("report", run.path).exit_code == 0
    return run.path / "report"


@pytest.fixture
def page(visit, site):
    return visit(site / "index.html", width=360)


def test_filters_narrow_the_grid_and_combine(page):
    assert listed(page) == ["beta", "alpha", ODD]
    page.select_option("[name=result]", "failed")
    assert listed(page) == ["beta", ODD]
    page.select_option("[name=kind]", "delivery")
    assert (listed(page), page.inner_text("output")) == (["beta"], "1 of 3")
    page.select_option("[name=result]", "")
    page.fill("[name=text]", "DRAIN")
    assert listed(page) == ["alpha"]


def test_a_failure_in_the_grid_opens_at_its_attempt_with_model_output_as_text(page):
    page.locator(".grid .chip.fail").last.click()
    attempt = page.locator(".attempt:target")
    assert "high, repeat 2" in attempt.inner_text()
    assert MARKUP + "\\ud800\\x00" in attempt.inner_text()
    assert "298,000 more characters in evidence/" in attempt.inner_text()
    assert page.inner_text("h1") == MARKUP
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [
        None,
        0,
        1,
    ]


def test_a_long_case_is_split_and_holds_its_source_once(page, site):
    texts = [file.read_text() for file in site.glob("cases/alpha*")]
    assert (len(texts), "".join(texts).count("item,amount")) == (2, 1)
    page.locator(".grid .chip.pass").last.click()
    assert "Page 2 of 2" in page.inner_text("main")
    page.locator(".attempt:target .steps a").click()
    assert page.inner_text(":target").startswith("item,amount")


def test_every_link_leads_somewhere_and_no_page_scrolls_sideways_on_a_phone(page, site):
    links, places = set(), set()
    for file in site.rglob("*.html"):
        page.goto(file.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, file
        links.update(page.evaluate("[...document.links].map(a => a.href.replace(a.search, ''))"))
        ids = page.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)")
        assert len(ids) == len(set(ids)), file
        places.update([page.url, *(f"{page.url}#{id}" for id in ids)])
    assert links <= places


def test_the_charts_follow_the_colour_scheme(page):
    fills = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        label = page.locator("svg text", has_text="low").first
        fill = label.evaluate("e => getComputedStyle(e).fill")
        assert fill == page.evaluate("getComputedStyle(document.body).color")
        fills.add(fill)
    assert len(fills) == 2
