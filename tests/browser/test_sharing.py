"""The link for a class: its QR code, and the app inside a frame on another site."""

import io
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from benchmarks.harness import APP, ROOT, saved, serving, settle, type_sentence
from tests.browser.actions import click, press

SANDBOX = "allow-scripts allow-same-origin allow-downloads"
NO_STORAGE = """Object.defineProperty(window, "localStorage", {
  get() { throw new DOMException("The browser refuses storage to frames.", "SecurityError"); },
})"""


def scanned(page):
    """What an independent reader finds on the screen, at half its size."""
    (code,) = zxingcpp.read_barcodes(Image.open(io.BytesIO(page.screenshot())).convert("L").reduce(2))
    return code.text


def test_the_code_leads_to_the_view_and_holds_no_secret(visit, server):
    page = visit(f"/attention{server.token}")
    type_sentence(page, "我们是朋友。")
    click(page, '[data-id="decoder.1.3"]')
    press(page, "Share")
    page.get_by_text("Only this computer can open this link").wait_for()
    click(page, ".qr-code")
    assert page.locator(".qr-code img").bounding_box()["height"] > 700
    assert scanned(page) == page.url
    assert "head=3" in page.url and server.token.removeprefix("#token=") not in page.url
    page.keyboard.press("Escape")

    for length, words, codes in ((100, "hard to scan from far away", 1), (330, "too long for a QR code", 0)):
        type_sentence(page, "猫" + "　" * length + "狗")
        press(page, "Share")
        page.get_by_text(words).wait_for()
        expect(page.locator(".shared-link input")).to_have_value(page.url)
        expect(page.locator(".qr-code:not(.large)")).to_have_count(codes)
        page.keyboard.press("Escape")


@pytest.fixture
def framed(browser):
    """A server with the settings that the manual gives for a frame."""
    settings = re.findall(r"STREAMLIT_SERVER_XSRF_COOKIE_\w+=\w+", (ROOT / "docs" / "hosting.md").read_text("utf-8"))
    with serving(("env", *settings, *APP)) as server:
        yield server


@pytest.fixture
def other_site(framed, tmp_path):
    """To a browser, localhost and 127.0.0.1 are different sites."""
    (tmp_path / "index.html").write_text(
        f'<iframe src="{framed.url}" sandbox="{SANDBOX}" width="1300" height="740"></iframe>'
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://localhost:{site.server_port}"
        site.shutdown()


@pytest.mark.slow
def test_in_a_frame_with_storage_and_without(new_tab, other_site, framed):
    page = new_tab()
    page.goto(other_site)
    frame = page.frames[1]
    settle(frame)
    assert "glass.progress" in frame.evaluate("Object.keys(localStorage)")

    page.add_init_script(NO_STORAGE)
    frame.goto(framed.url)
    settle(frame)
    frame.get_by_test_id("stTopNavLink").filter(has_text="Attention maps").first.click()
    frame.wait_for_selector(".heat")
    type_sentence(frame, "我们是朋友。")
    assert "我们是朋友。" in saved(frame, ".heat figure", "SVG").path().read_text(encoding="utf-8")
    press(frame, "Share")
    click(frame, ".qr-code")
    assert scanned(page) == frame.url
    click(frame, ".qr-code")
    assert frame.url.startswith(f"{framed.url}/attention?")
    press(frame, "Copy")
    expect(frame.get_by_role("button", name="Copied")).to_be_visible()
    page.mouse.click(1350, 10)  # the frame loses the focus, and stores what it can

    frame.goto(f"{framed.url}/teachers?part=collect")
    upload = {"name": "answers.txt", "mimeType": "text/plain", "buffer": b"Good morning"}
    with page.expect_response("**/upload_file/**") as response:
        frame.locator("input[type=file]").set_input_files(upload)
    assert response.value.ok
