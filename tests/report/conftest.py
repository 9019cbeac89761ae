import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    """Grading keeps copies of graders, which don't belong in the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BIDBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed.")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if its script does, or if it fetches anything."""
    faults, pages = [], []

    def open_page(file, width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        pages.append(page)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.is_navigation_request() or faults.append(r.url))
        page.goto(file.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []
