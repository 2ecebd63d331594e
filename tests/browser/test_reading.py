"""Every label and digit can be reached: with a long text, on a phone, and on a projector."""

import pytest
from playwright.sync_api import expect

from benchmarks.harness import settle
from tests.browser.actions import click, click_cell, open_page, press, shown_value, step_of

LONG = "我的朋友今天想去图书馆看书，" * 8 + "你也想一起去吗"
PHONE, PROJECTOR = (390, 844), (1024, 768)

# Whether the element's middle is what a finger would meet there, or a part of the same picture.
UNCOVERED = """(element) => {
  const { x, y, width, height } = element.getBoundingClientRect();
  return (element.ownerSVGElement ?? element).contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""
CONTRAST = """(element) => {
  const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((each) => each / 255)
    .map((each) => (each <= 0.04045 ? each / 12.92 : ((each + 0.055) / 1.055) ** 2.4))
    .reduce((sum, each, at) => sum + each * [0.2126, 0.7152, 0.0722][at], 0.05);
  const both = [getComputedStyle(element).color, getComputedStyle(element).backgroundColor].map(luminance);
  return Math.max(...both) / Math.min(...both);
}"""


def test_120_tokens_all_have_labels_and_the_picked_row_is_in_sight(visit, model):
    page, trace = visit("/attention", text=LONG, kind="encoder", layer=1, head=-1, token=100), model.run(LONG)
    labels = page.locator(".heat .row-labels text")
    assert len(set(labels.all_text_contents())) == len(trace.source_ids) == 120
    for element in (labels.nth(100), page.locator('.token[aria-pressed="true"]')):
        expect(element).to_be_in_viewport()
    expect(page.locator(".heat .scroll-hint")).to_be_visible()
    page.locator(".heat .pane").evaluate("pane => pane.scrollTo(9999, 9999)")
    for element in (labels.last, page.locator(".heat .column-labels text").last, page.locator(".heat .legend")):
        expect(element).to_be_in_viewport()

    box = page.locator(".heat .surface").bounding_box()
    page.mouse.click(box["x"] + box["width"] - 20, box["y"] + box["height"] - 20)
    settle(page)
    mean = trace["encoder.1.self_attention.weights"][0].mean(dim=0)
    assert shown_value(page) == pytest.approx(mean[118, 118].item(), abs=1e-3)
    end = float(page.locator(".heat .legend text").last.text_content().lstrip("≥"))
    assert end == pytest.approx(mean.amax(dim=1).quantile(0.5).item(), abs=0.02)


def test_with_32_tokens_the_arithmetic_is_on_screen(visit):
    page = visit(text=LONG[:31], step="encoder.0.self_attention.scores", cell="0,0,30,30")
    expect(page.locator(".arithmetic .value")).to_be_in_viewport()
    assert page.locator("svg.result .selected").evaluate(UNCOVERED)


def test_a_found_head_comes_into_view_and_its_operands_lead_on(visit, trace):
    page = visit("/attention", find_in="cross", find_query=3, find_key=4)
    click(page, '[data-key="found"] .bar')
    expect(page.locator(".heat svg")).to_be_in_viewport(ratio=0.9)
    click_cell(page, 3, 4, ".heat")
    weight = shown_value(page)
    assert weight > 0.5
    click(page, ".operand")
    assert step_of(page).endswith("cross_attention.masked")
    page.go_back()
    settle(page)
    assert shown_value(page) == weight


@pytest.mark.parametrize("size", [PHONE, PROJECTOR])
def test_small_screens(new_tab, server, trace, size):
    page = new_tab(size, has_touch=True)
    page.goto(f"{server.url}/?step=encoder.0.self_attention.q&head=0")
    settle(page)
    assert page.locator(".stage h3").bounding_box()["y"] < size[1] / 3
    for role in ("q", "k", "v", "scores", "scaled", "weights", "heads", "concat", "output"):
        assert step_of(page) == f"encoder.0.self_attention.{role}"
        matrices = page.locator('svg:not([data-name$="bias"]) .surface')
        assert min(each.bounding_box()["height"] for each in matrices.all()) > 80, role
        assert page.locator(".glass").last.evaluate("each => each.scrollWidth <= each.clientWidth + 8"), role
        if role in ("weights", "output"):
            surface = page.locator("svg.result .surface")
            surface.evaluate("each => each.scrollIntoView({ block: 'center' })")
            box = surface.bounding_box()
            page.touchscreen.tap(box["x"] + 1, box["y"] + box["height"] * 4.5 / 7)
            settle(page)
            assert shown_value(page) == pytest.approx(trace[step_of(page)][0][..., 4, 0].flatten()[0].item(), abs=1e-3)
            for part in ("svg.result .selected", ".arithmetic .value", '[data-id="next"]'):
                assert page.locator(part).evaluate(UNCOVERED), (role, part)
        if role == "weights":
            expect(page.locator("svg.result .digits text")).to_have_count(49)
        page.locator('[data-id="next"]').tap()
        settle(page)

    open_page(page, "Decoding", "Experiments")
    press(page, "Beam search")
    boxes = [each.bounding_box() for each in page.locator(".plot .textpoint text").all()]
    for one in boxes:
        in_line = [other for other in boxes if abs(other["y"] - one["y"]) < 8]
        assert not any(0 < other["x"] - one["x"] < one["width"] for other in in_line)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_role_colours_can_be_read(new_tab, server, theme):
    page = new_tab(color_scheme=theme)
    page.goto(f"{server.url}/?step=encoder.0.self_attention.scores")
    settle(page)
    assert min(page.locator(f".chips button.{role}").evaluate(CONTRAST) for role in "qkv") >= 4.5
