import re

import pytest
from playwright.sync_api import expect

from benchmarks.harness import settle, table
from tests.browser.actions import click, click_cell, edit, outputs, press, shown_value, step_of

SAMPLES = "1,4,2,7;3,10,5,2;6,1,8,4;2,5,3,9"
PASTE = """(input, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text", text);
  input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


def test_edit_paste_and_break_the_table_while_another_visitor_looks_on(visit):
    page, other = visit("/norms", table=SAMPLES), visit("/norms", table=SAMPLES)
    usual = outputs(other, "batch")
    edit(page, 1, 2, "50")
    for norm in ("batch", "layer"):
        expect(page.locator(f'[data-norm="{norm}"] .marked')).to_have_count(4)
    page.locator('[data-id="input-0-0"]').evaluate(PASTE, "a\tb\r\n1\t4\r\n3\t10\r\n")
    settle(page)
    assert (outputs(page, "batch"), outputs(page, "layer")) == ([-1, -1, 1, 1], [-1, 1, -1, 1])
    click_cell(page, 1, 0, 'svg[data-name="layer.output"]')
    expect(page.locator(".line").first).to_have_text("μ = (3 + 10) / 2 = 13 / 2 = 6.5")
    edit(page, 0, 1, "<b>x</b>")
    expect(page.locator(".problem")).to_contain_text('Sample 0, feature 1: "<b>x</b>" is not a number')
    expect(page.locator('[data-id="input-1-1"]')).to_have_value("10")
    press(page, "Presets")
    press(page, "A batch of one")
    expect(page.locator(".notice").first).to_contain_text("every output is β")
    click_cell(other, 1, 1, 'svg[data-name="batch.output"]')
    assert outputs(other, "batch") == usual


def test_the_sheets_light_by_pointer_key_and_finger(new_tab, server):
    page = new_tab((390, 844), has_touch=True)
    page.goto(f"{server.url}/norms?table=1,4;3,10|2,5&text=")
    settle(page)
    batch, layer = (page.locator(f'[data-norm="{norm}"]') for norm in ("batch", "layer"))
    assert batch.bounding_box()["y"] == layer.bounding_box()["y"]

    page.locator('[data-id="input-2-0"]').hover()
    expect(batch.locator(".shared")).to_have_text("3 cells share μ = 2, σ² = 0.6667")
    expect(layer.locator(".shared")).to_have_text("2 cells share μ = 3.5, σ² = 2.25")
    expect(page.locator(".input .band-lit rect")).to_have_count(3)  # a column on each sheet, and one row

    layer.locator(".digits text").nth(3).tap(force=True)
    expect(page.locator(".line").first).to_have_text("μ = (3 + 10) / 2 = 13 / 2 = 6.5")
    settle(page)
    batch.locator(".surface").focus()
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".arithmetic")).to_contain_text("BatchNorm Y[1, 0, 1]")

    click(page, "text=Let BatchNorm count the padding")
    expect(batch.locator(".shared")).to_contain_text("4 cells share μ = 4.75")
    click(page, '[data-id="add-row-1"]')
    click(page, '[data-id="add-sentence"]')
    assert table(page, '[data-norm="layer"] figure')[-1][:3] == ["2", "0", "1"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_what_was_typed_last_is_what_is_used(visit):
    page = visit("/norms", table=SAMPLES)
    page.locator('[data-id="input-3-3"]').fill("100")
    click_cell(page, 3, 0, 'svg[data-name="layer.output"]')
    expect(page.locator(".line").first).to_contain_text("(2 + 5 + 3 + 100) / 4")
    first = page.locator('[data-id="input-0-0"]')
    first.press_sequentially("77")
    first.evaluate(PASTE, "[[1, 2, 3],\n [4, 5, 9]]")
    settle(page)
    click_cell(page, 0, 0, 'svg[data-name="layer.output"]')
    expect(page.locator(".line").first).to_contain_text("(1 + 2 + 3) / 3")


def test_change_a_batch_mate_and_run_a_short_race(visit):
    page = visit("/norms")
    row = page.locator("tr", has_text="Swap a batch-mate").locator("td")
    before = row.all_inner_texts()
    page.locator('[data-id="stand_in"]').fill("我们明天去学校。")
    page.keyboard.press("Enter")
    expect(row.nth(1)).not_to_have_text(before[1], timeout=60_000)
    expect(row.nth(2)).to_have_text("none")

    page.get_by_role("button", name="Start the race").click()
    page.locator('[data-key="race-loss"] .point').first.wait_for()
    page.get_by_role("button", name="Stop", exact=True).last.click()
    expect(page.locator(".notice")).to_contain_text(re.compile(r"After \d+ steps at batch size 32"), timeout=90_000)
    assert table(page, '[data-key="race-loss"] figure')[0] == ["step", "LayerNorm", "BatchNorm"]


def test_why_attention(visit):
    page = visit("/why_attention")
    reached = page.locator("tr td:nth-child(2)")
    click(page, '[data-id="chip-3"]')
    expect(reached).to_have_text(["4", "4", "3", "4"])
    click(page, "text=Look both ways")
    expect(reached).to_have_text(["7", "7", "3", "7"])
    press(page, "What must wait")
    expect(page.locator(".lane .done")).to_have_count(21, timeout=30_000)
    press(page, "Why √d")
    press(page, "See this step in the walkthrough →", "link")
    assert step_of(page) == "encoder.0.self_attention.scaled"


def test_positions(visit):
    page = visit("/positions")
    click_cell(page, 2, 1)
    assert shown_value(page) == pytest.approx(-0.416)  # cos 2
    press(page, "Reorder the sentence")
    click(page, "text=Try “Tom loves Mary.”")
    expect(page.locator('[data-id="text"]')).to_have_value("Tom loves Mary.")
    off, on = page.locator('[data-key="reordered"] figure').all_text_contents()
    assert ("MarylovesTom" in on, "≈ 0 everywhere" in off, "≈ 0 everywhere" in on) == (True, True, False)


def test_decoding(visit, model):
    page = visit("/decoding")
    second = page.locator('[data-id="bar-1"]')
    token = second.get_attribute("aria-label").split(": ")[0]
    click(page, '[data-id="bar-1"]')
    expect(page.locator(".output b").last).to_contain_text(token)
    press(page, "Undo my picks")
    expect(page.get_by_text("After your pick")).to_have_count(0)
    press(page, "Beam search")
    expect(page.locator(".output b").last).to_have_text(model.run("我有一只猫。", beams=3).output)
    press(page, "Teacher forcing")
    expect(page.locator(".notice")).to_contain_text("the target has “got”")


def test_what_if_and_undo(visit):
    page = visit("/what_if?switches=positions")
    baseline, edited = (page.locator('[data-key="what-if-attention"] .digits').nth(place) for place in (0, 1))
    assert baseline.text_content() != edited.text_content()
    click(page, '.checklist [value="positions"]')
    assert baseline.text_content() == edited.text_content()
    expect(page.locator(".output b")).to_have_text(["I have a cat."] * 3)
    press(page, "Rank the heads")
    expect(page.locator(".notice")).to_contain_text("of 36 by harm")
    bars = page.locator('[data-key="heads-harm"] .bar rect:not(.backdrop)')
    assert bars.last.bounding_box()["x"] < bars.first.bounding_box()["x"], "negative harm grows to the left"
