"""The manual's own nginx settings, through a real nginx."""

import re
import subprocess
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from benchmarks.harness import APP, ROOT, free_port, listening, serving, settle, type_sentence
from tests.browser.actions import click, press, required

LOCATION, UPSTREAM = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs" / "hosting.md").read_text("utf-8"), re.DOTALL)
GUEST = (*APP, "--no-host-rights")


@pytest.fixture
def nginx(tmp_path):
    program = required("nginx")

    @contextmanager
    def proxying(to, upstream=""):
        port, location = free_port(), LOCATION.replace("127.0.0.1:8501/", to)
        scratch = "".join(f"{each}_temp_path {each};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (tmp_path / "nginx.conf").write_text(
            f"""daemon off; master_process off; pid nginx.pid; events {{}}
            http {{ {scratch} log_format served '$request_uri $upstream_addr'; access_log access.log served; {upstream}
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
        press(page, "Walkthrough", "link")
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
    with serving(GUEST) as first, serving(GUEST) as second:
        upstream = UPSTREAM.replace("8501", str(first.port)).replace("8502", str(second.port))
        with nginx("glass/", upstream) as url:
            page = visit(url=url)
            for _ in range(4):
                click(page, '[data-id="next"]')
            (port,) = set(re.findall(r"glass/screen \S+:(\d+)", (tmp_path / "access.log").read_text()))
            (first if int(port) == first.port else second).process.kill()
            for _ in range(4):
                page.locator('[data-id="next"]').click()
            settle(page)
            expect(page.locator(".count")).to_have_text("9 / 22")
            expect(page.locator(".status")).to_be_empty()
