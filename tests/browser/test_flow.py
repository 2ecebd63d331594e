"""The picture of the whole model, and the short route, as a visitor uses them."""

from xml.etree import ElementTree

import pytest

from benchmarks.harness import settle
from benchmarks.interaction import requests_while_playing
from tests.browser.actions import CENTRE, click, shown_value

TWELVE_TOKENS = "我今天想去图书馆看书。"
WIDTHS = """() => [...document.querySelectorAll(".ribbons")].map((lane) => Object.fromEntries(
  [...lane.querySelectorAll("[data-source]")].map((each) => [each.dataset.source, +each.getAttribute("stroke-width")])
))"""


def test_pointing_and_play_send_no_request(new_tab, server):
    assert requests_while_playing(new_tab(), f"{server.url}/flow?text=猫") == 0


def test_from_the_whole_picture_to_one_number_and_back(visit, model):
    page, trace = visit("/flow", text=TWELVE_TOKENS, decoder_layer=1, head=3), model.run(TWELVE_TOKENS)
    whole, weights = page.locator(".flow .holder").bounding_box(), trace["decoder.1.cross_attention.weights"][0, 3]
    assert whole["y"] + whole["height"] <= 768
    for row, widths in zip(weights, page.evaluate(WIDTHS)[12:], strict=True):
        shares = [widths.get(str(key), 0) / sum(widths.values()) for key in range(12)]
        assert shares == pytest.approx(row.tolist(), abs=0.02)

    page.locator('[data-id="token-decoder,6"]').hover()
    assert f"({weights[6].max():.2f})" in page.locator(".flow .caption").inner_text()

    page.locator('[data-id="decoder.cross_attention"]').press("Enter")
    settle(page)
    page.mouse.click(*page.evaluate(CENTRE, ['[data-id$="weights-3"]', 6, 7]))
    settle(page)
    assert shown_value(page) == pytest.approx(weights[6, 7].item(), abs=1e-3)
    page.keyboard.press("ArrowLeft")
    settle(page)
    assert shown_value(page) == pytest.approx(weights[6, 6].item(), abs=1e-3)

    for size, menu in ((None, page.locator(".flow .download").first), ("1280", page.locator(".flow .download").last)):
        menu.locator("summary").click()
        with page.expect_download() as download:
            menu.get_by_text("SVG").click()
        content = download.value.path().read_text("utf-8")
        root = ElementTree.fromstring(content)
        assert {"library", "Cross-attention"} < set(root.itertext())
        assert "var(" not in content
        assert size in (None, root.get("width"))

    click(page, ".flow .operand")
    assert shown_value(page) == pytest.approx(trace["decoder.1.cross_attention.masked"][0, 3, 6, 6].item(), abs=1e-3)
    page.go_back()
    settle(page)
    for boxes_open in (1, 0):
        page.go_back()
        settle(page)
        assert page.locator(".flow .arithmetic").count() == 0
        assert page.locator('.handle[aria-expanded="true"]').count() == boxes_open

    page.clock.install()
    for motion, flying in (("no-preference", 1), ("reduce", 0)):
        page.emulate_media(reduced_motion=motion)
        page.clock.pause_at(page.evaluate("Date.now() / 1000 + 5"))
        page.locator('[data-id="flow-play"]').dispatch_event("click")
        page.clock.run_for(1900 * 2 + 1000)
        assert page.locator('.flow .word[opacity="1"]').count() == 3
        assert page.locator(".flow .flying").count() == flying
        page.locator('[data-id="flow-play"]').dispatch_event("click")
        assert page.locator('.flow .word[opacity="1"]').count() == len(trace.target_ids)

    page.clock.resume()
    page.locator('[data-id="guess-0"]').dispatch_event("click")
    settle(page)
    click(page, ".flow .operand")
    page.locator(".flow .operand[title*=weight]").first.click()
    page.wait_for_url("**/walkthrough?*")


def test_the_short_route_on_a_phone_follows_the_word_that_was_chosen(new_tab, server):
    page = new_tab((390, 844))
    page.goto(server.url)
    settle(page)
    click(page, '[data-id="course-short"]')
    click(page, '[data-id="token-encoder,1"]')
    for _ in range(3):
        click(page, '[data-id="course-next"]')
    assert "The query of “有”" in page.locator(".text.lead").inner_text()
    assert page.locator(".flow .arithmetic").inner_text().startswith("A[有, ")
    picture = page.locator(".flow .holder > svg").bounding_box()
    assert picture["width"] <= 390 < picture["height"] < 1200
