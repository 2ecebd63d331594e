import os
from urllib.parse import urlencode

import pytest

from benchmarks import harness


@pytest.fixture(scope="package")
def browser():
    if harness.chromium_path() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH, and CHROMIUM is not set")
    with harness.chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser):
    with harness.serving() as server:
        yield server
        assert "Traceback" not in (log := server.log.read_text()), log[-3000:]


@pytest.fixture
def new_tab(browser):
    """Opens tabs, and fails the test if one shows an exception, throws, or asks anything of another host."""
    tabs, faults = [], []

    def open_tab(size=harness.SCREEN, **options):
        page = harness.new_page(browser, size, **options)
        page.set_default_timeout(30_000)
        local = ("http://127.0.0.1", "http://localhost", "data:", "blob:", "file:")
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        tabs.append(page)
        return page

    yield open_tab
    for page in tabs:
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.context.close()
    assert faults == []


@pytest.fixture
def visit(new_tab, server):
    def open_app(path="/walkthrough", url=server.url, **link):
        page = new_tab()
        page.goto(f"{url}{path}?{urlencode(link)}" if link else url + path)
        harness.settle(page)
        return page

    return open_app
