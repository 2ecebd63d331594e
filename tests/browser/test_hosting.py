"""The manual's own nginx settings, through a real nginx."""

import re
import subprocess
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from benchmarks.harness import APP, ROOT, free_port, listening, serving, settle, type_sentence
from tests.browser.actions import click, open_page, press, required

LOCATION, UPSTREAM = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs" / "hosting.md").read_text("utf-8"), re.DOTALL)
GUEST = (*APP, "--no-host-rights")
UPLOAD = "import streamlit as st\nif file := st.file_uploader('File'): st.text(f'{file.size} bytes')"


@pytest.fixture
def nginx(tmp_path):
    program = required("nginx")

    @contextmanager
    def proxying(to, upstream=""):
        port, location = free_port(), LOCATION.replace("127.0.0.1:8501/", to)
        scratch = "".join(f"{each}_temp_path {each};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (tmp_path / "nginx.conf").write_text(
            f"""daemon off; master_process off; pid nginx.pid; events {{}}
            http {{ {scratch} access_log off; {upstream}
            server {{ listen 127.0.0.1:{port}; {location} location / {{ return 404; }} }} }}"""
        )
        with subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]) as process:
            try:
                while not listening(port):
                    assert process.poll() is None, (tmp_path / "error.log").read_text()
                    time.sleep(0.05)
                yield f"http://127.0.0.1:{port}/user/me"
            finally:
                process.kill()

    return proxying


@pytest.mark.parametrize("stripped", [True, False])
def test_under_a_prefix(visit, nginx, stripped):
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
        expect(page.locator(".count")).to_have_text("2 / 22")
        press(page, "Share")
        with page.expect_download() as download:
            press(page, "Attention view as one HTML file")
        assert "<title>zh-en · 我们是朋友。 → " in download.value.path().read_text(encoding="utf-8")
        if stripped:
            expect(visit(url=server.url).get_by_role("button", name="Other…")).to_have_count(0)


def test_two_servers_and_the_one_in_use_stops_in_mid_tour(visit, nginx, tmp_path):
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
            expect(page.locator(".count")).to_have_text("9 / 22", timeout=60_000)
            open_page(page, "For teachers", "More")
            with page.expect_download() as download:
                page.get_by_test_id("stDownloadButton").first.get_by_role("button").first.click()
            assert "<section" in download.value.path().read_text(encoding="utf-8")
            open_page(page, "upload", "Your pages")
            page.locator("input[type=file]").set_input_files(tmp_path / "upload.py")
            expect(page.get_by_test_id("stText")).to_have_text(f"{len(UPLOAD)} bytes", timeout=30_000)
