"""Starts the app and Chromium on loopback, for the benchmarks and the browser tests."""

import csv
import io
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import Browser, Download, Frame, Page, sync_playwright

ROOT = Path(__file__).parents[1]
APP = (sys.executable, "-m", "transformer")
SCREEN = (1366, 768)
SETTLED = """() => {
  const has = (selector) => document.querySelector(selector);
  const isQuiet = has(".glass[aria-busy]") && !has(".glass[aria-busy=true]") && (!has("#glass") || history.state?.glass)
    && !has("[data-test-script-state]:not([data-test-script-state=notRunning])");
  window.quietSince = isQuiet && (window.quietSince || performance.now());
  const settled = window.quietSince && performance.now() - window.quietSince > 50;
  if (settled) window.quietSince = null;
  return settled;
}"""


@dataclass(frozen=True)
class Server:
    url: str
    process: psutil.Process
    log: Path

    @property
    def port(self) -> int:
        return int(self.url.rsplit(":", 1)[1])

    @property
    def token(self) -> str:
        """The end of the link that makes a browser the host's."""
        return str(re.findall(r"#token=[\w-]+", self.log.read_text())[0])

    def megabytes(self) -> float:
        return float(self.process.memory_info().rss / 1e6)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def serving(
    command: Sequence[str] = APP, port_flag: str = "--port", folder: Path = ROOT, port: int | None = None
) -> Iterator[Server]:
    port = port or free_port()
    with tempfile.TemporaryDirectory() as scratch, (log := Path(scratch) / "server.log").open("w") as output:
        environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
        process = subprocess.Popen(
            [*command, port_flag, str(port)], cwd=folder, env=environment, stdout=output, stderr=output
        )
        try:
            deadline = time.monotonic() + 180
            while not answers(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{log.read_text()}")
                time.sleep(0.1)
            yield Server(f"http://127.0.0.1:{port}", psutil.Process(process.pid), log)
        finally:
            process.kill()
            process.wait()


def answers(port: int) -> bool:
    """With any status: under a base path, this address is not found."""
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection, suppress(OSError):
        connection.request("GET", "/_stcore/health")
        return bool(connection.getresponse())
    return False


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def chromium_path() -> str | None:
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-gpu", "--disable-quic"])


def new_page(browser: Browser, size: tuple[int, int] = SCREEN, **options: Any) -> Page:
    page = browser.new_page(viewport={"width": size[0], "height": size[1]}, locale="en-US", **options)
    page.set_default_timeout(60_000)
    return page


def settle(page: Page) -> None:
    """Waits until every action is answered and drawn, and the address is written."""
    page.wait_for_function(SETTLED, polling=20)


def type_sentence(page: Page, text: str) -> None:
    box = page.locator('[data-id="text"]')
    box.fill(text)
    box.press("Enter")
    settle(page)


def saved(page: Page | Frame, figure: str, kind: str) -> Download:
    menu = page.locator(figure).first.locator(".download")
    menu.locator("summary").click()
    with (page.page if isinstance(page, Frame) else page).expect_download() as download:
        menu.get_by_text(kind).click()
    return download.value


def table(page: Page | Frame, figure: str) -> list[list[str]]:
    """The rows of a picture's CSV file."""
    content = saved(page, figure, "CSV").path().read_bytes()
    assert content.startswith(b"\xef\xbb\xbf"), "Excel needs this mark"
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def heatmap(page: Page | Frame) -> list[list[float]]:
    return [[float(cell) for cell in row[1:]] for row in table(page, ".heat figure")[1:]]
