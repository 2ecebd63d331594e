"""Every cell, control and menu can be reached, by pointer and by keyboard, and left again."""

from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from benchmarks import harness
from benchmarks.harness import saved, settle, table
from tests.browser.actions import click, click_cell, press, step_of
from tests.browser.test_reading import LONG, PHONE, UNCOVERED

WEIGHTS = "encoder.1.self_attention.weights"

# Scrolls to the far corner, and gives a point just above the last cell's bottom edge.
LAST_CELL = """(surface) => {
  surface.closest(".pane").scrollIntoView({ block: "center" });
  surface.closest(".pane").scrollTo(9999, 9999);
  const { right, bottom, width, height } = surface.getBoundingClientRect();
  return [right - width / surface.dataset.columns / 2, bottom - 2];
}"""


def on_phone(new_tab, server, path):
    page = new_tab(PHONE, has_touch=True)
    page.goto(server.url + path)
    settle(page)
    return page


@pytest.mark.parametrize("scrollbars", ["overlay", "ordinary"])
def test_the_last_cell_of_a_scrolling_matrix_can_be_clicked(browser, server, scrollbars):
    shown = ["--hide-scrollbars"] * (scrollbars == "ordinary")
    with browser.browser_type.launch(executable_path=harness.chromium_path(), ignore_default_args=shown) as own:
        page = harness.new_page(own)
        for length in (34, 119):
            page.goto(f"{server.url}/attention?{urlencode({'text': LONG[:length], 'kind': 'encoder', 'head': 0})}")
            settle(page)
            gutter = page.locator(".heat .pane").evaluate("pane => pane.offsetWidth - pane.clientWidth")
            assert (gutter > 0) == (scrollbars == "ordinary")
            page.mouse.click(*page.locator(".heat .surface").evaluate(LAST_CELL), delay=100)
            settle(page)
            assert f"why=weights,{length},{length}" in page.url


@pytest.mark.parametrize(("notation", "side"), [("rows", "width"), ("columns", "height")])
def test_the_outline_is_the_query_whose_weights_sum_to_1(visit, notation, side):
    page = visit(step=WEIGHTS, head=0, cell="0,0,3,2", notation=notation)
    outline, cell, whole = (page.locator(f"svg.result .{each}") for each in ("picked-query", "selected", "surface"))
    assert outline.get_attribute(side) == whole.get_attribute(side)
    along = "y" if notation == "rows" else "x"
    assert outline.get_attribute(along) == cell.get_attribute(along)


@pytest.mark.parametrize(
    ("path", "matrix"),
    [
        (f"/walkthrough?step={WEIGHTS}", 'svg[data-name$="masked"]'),
        ("/walkthrough?step=encoder.0.self_attention.scores", 'svg[data-name$=".q"]'),
        ("/attention", ".heat"),
        ("/attention", '.detail svg[data-name="k"]'),
        ("/norms", '[data-norm="layer"] svg[data-name$="output"]'),
    ],
)
def test_the_focus_stays_after_enter(visit, path, matrix):
    page = visit(path)
    page.locator(f"{matrix} .surface").first.focus()
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    settle(page)
    expect(page.locator("svg.result .surface" if "masked" in matrix else f"{matrix} .surface").first).to_be_focused()


def test_menus_close_on_escape_and_on_a_click_elsewhere(visit):
    page = visit(step=WEIGHTS)
    for opener in (
        "figure .download summary",
        ".heading summary",
        '[data-key="own"] button',
        '[data-key="share"] button',
        ".stage dfn",
    ):
        for close in (lambda: page.keyboard.press("Escape"), lambda: click_cell(page, 6, 0)):
            click(page, opener)
            expect(page.locator(".download[open], :popover-open")).to_have_count(1)
            close()
            expect(page.locator(".download[open], :popover-open")).to_have_count(0)


def test_both_backs_return_to_the_cell_whose_operand_was_followed(new_tab, server):
    page = on_phone(new_tab, server, "/walkthrough?step=encoder.0.self_attention.heads&cell=0,2,3,4")
    line = page.locator(".line").inner_text()
    for back in (page.go_back, page.locator('[data-id="back"]').click):
        click(page, ".operand.v")
        assert step_of(page) == "encoder.0.self_attention.v"
        back()
        settle(page)
        assert page.locator(".line").inner_text() == line
        assert page.locator("svg.result .selected").evaluate(UNCOVERED)


def test_on_a_phone_the_controls_the_next_title_and_a_popovers_text_are_in_sight(new_tab, server):
    page = on_phone(new_tab, server, "/walkthrough?step=encoder.0.self_attention.k")
    for control in (page.get_by_label("head", exact=True), page.locator('[data-id="notation"]')):
        expect(control).to_be_in_viewport(ratio=1)
    page.locator(".diagram").scroll_into_view_if_needed()
    click(page, '[data-id="next"]')
    assert page.locator(".stage h3").evaluate(UNCOVERED)
    press(page, "Share")
    assert page.locator(":popover-open").evaluate("each => each.scrollWidth <= each.clientWidth")


def test_control_characters_leave_every_file_well_formed_and_a_failed_save_says_so(visit):
    page = visit(text="I have\va\x01 cat.\uffff", step=WEIGHTS)
    for figure in ("figure:has(svg.result)", ".heading"):
        assert "I have a" in "".join(ElementTree.parse(saved(page, figure, "SVG").path()).getroot().itertext())
        assert saved(page, figure, "PNG").path().read_bytes().startswith(b"\x89PNG")
    assert all(cell.isprintable() for row in table(page, "figure:has(svg.result)") for cell in row)

    page.evaluate("() => { HTMLCanvasElement.prototype.toBlob = (done) => done(null); }")
    click(page, ".heading summary")
    press(page, "PNG")
    expect(page.get_by_role("alert")).to_contain_text("could not be saved")
