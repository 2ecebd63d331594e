"""Starts the app and Chromium on loopback, for the benchmarks and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parents[1]
APP = (sys.executable, "-m", "transformer")
SCREEN = (1366, 768)


@dataclass(frozen=True)
class Server:
    url: str
    process: psutil.Process
    log: Path

    def megabytes(self) -> float:
        return float(self.process.memory_info().rss / 1e6)


@contextmanager
def serving(command: Sequence[str] = APP, port_flag: str = "--port", folder: Path = ROOT) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as scratch, (log := Path(scratch) / "server.log").open("w") as output:
        environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
        process = subprocess.Popen(
            [*command, port_flag, str(port)], cwd=folder, env=environment, stdout=output, stderr=output
        )
        try:
            deadline = time.monotonic() + 180
            while not listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{log.read_text()}")
                time.sleep(0.1)
            yield Server(f"http://127.0.0.1:{port}", psutil.Process(process.pid), log)
        finally:
            process.kill()
            process.wait()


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


def new_page(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": SCREEN[0], "height": SCREEN[1]}, locale="en-US")
    page.set_default_timeout(60_000)
    return page


def settle(page: Page) -> None:
    """Waits until the script has run and every view is drawn, and stays so for a moment."""
    page.wait_for_function(Path(__file__).with_name("settled.js").read_text(), polling=30)


def type_sentence(page: Page, text: str) -> None:
    box = page.locator(".st-key-text input")
    box.fill(text)
    box.press("Enter")
    settle(page)
