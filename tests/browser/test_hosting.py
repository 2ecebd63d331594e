"""The manual's own nginx settings, through a real nginx."""

from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.harness import APP, serving, settle, type_sentence
from tests.browser.actions import click, open_page, press
from tests.browser.proxy import SECRET, UPSTREAM, nginx, with_password
from transformer.topics.walkthrough.walk import TOUR

GUEST = (*APP, "--no-host-rights")
UPLOAD = "import streamlit as st\nif file := st.file_uploader('File'): st.text(f'{file.size} bytes')"


@pytest.mark.parametrize("stripped", [True, False])
@pytest.mark.slow
def test_under_a_prefix(visit, stripped):
    command = GUEST if stripped else (*GUEST, "--base-path", "/user/me")
    with serving(command) as server, nginx(f"127.0.0.1:{server.port}" + "/" * stripped) as url:
        page = visit("/attention", url, head=1, mates="猫" * 3000)
        type_sentence(page, "我们是朋友。")
        expect(page.locator(".heat .column-labels g")).to_have_count(7)
        open_page(page, "Walkthrough")
        click(page, '[data-id="next"]')
        assert page.url.startswith(f"{url}/walkthrough?")
        page.reload()
        settle(page)
        expect(page.locator(".count")).to_have_text(f"2 / {len(TOUR)}")
        press(page, "Share")
        with page.expect_download() as download:
            press(page, "Attention view as one HTML file")
        assert "<title>zh-en · 我们是朋友。 → " in download.value.path().read_text(encoding="utf-8")
        if stripped:
            expect(visit(url=server.url).get_by_role("button", name="Other…")).to_have_count(0)


@pytest.mark.slow
def test_two_servers_and_the_one_in_use_stops_in_mid_tour(visit, tmp_path):
    (tmp_path / "upload.py").write_text(UPLOAD)
    command = (*GUEST, "--pages", str(tmp_path))
    with serving(command) as first, serving(command) as second:
        upstream = UPSTREAM.replace("8501", str(first.port)).replace("8502", str(second.port))
        with nginx("glass/", upstream) as url:
            page = visit(url=url)
            for _ in range(4):
                click(page, '[data-id="next"]')
            (used,) = [each for each in (first, second) if len(each.process.net_connections()) > 1]
            used.process.kill()
            for _ in range(4):
                page.locator('[data-id="next"]').dispatch_event("click")
            expect(page.locator(".count")).to_have_text(f"9 / {len(TOUR)}", timeout=60_000)
            open_page(page, "For teachers", "More")
            with page.expect_download() as download:
                page.get_by_test_id("stDownloadButton").first.get_by_role("button").first.click()
            assert "<section" in download.value.path().read_text(encoding="utf-8")
            open_page(page, "upload", "Your pages")
            page.locator("input[type=file]").set_input_files(tmp_path / "upload.py")
            expect(page.get_by_test_id("stText")).to_have_text(f"{len(UPLOAD)} bytes", timeout=30_000)


@pytest.mark.slow
def test_without_the_password_there_is_no_page_no_socket_and_no_cookie(server):
    def answer(path, **headers):
        connection = HTTPConnection(urlsplit(url).netloc)
        connection.request("GET", urlsplit(url).path + path, headers=headers)
        response = connection.getresponse()
        return response.status, SECRET in response.getheader("Set-Cookie", "")

    with with_password(server) as url:
        assert answer("") == (301, False)
        assert answer("/") == answer("/_stcore/stream") == answer("/", Cookie="class=wrong") == (401, False)
        assert answer("/", Cookie=f"class={SECRET}") == (200, True)
