"""The tour as a file, opened from the disk with no network."""

import random
import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.actions import number, press, shown_value, step_of
from transformer.topics.walkthrough.protocol import Move
from transformer.topics.walkthrough.walk import Place, Walk

TEXT = "猫 <b>"
HUGE = (2600, 1300)  # where the most cells show digits
CLICKABLE = ".panels svg[data-name]:is(.result, :has(.digits))"
CLICK = """(matrix, shares) => {
  const surface = matrix.querySelector(".surface");
  const [{ rows, columns }, { x, y, width, height }] = [surface.dataset, surface.getBoundingClientRect()];
  const [row, column] = [Math.floor(shares[0] * rows), Math.floor(shares[1] * columns)];
  const digits = matrix.querySelectorAll(".digits text")[row * columns + column]?.textContent;
  const where = { clientX: x + ((column + 0.5) * width) / columns, clientY: y + ((row + 0.5) * height) / rows };
  surface.dispatchEvent(new MouseEvent("click", where));
  return digits;
}"""


@pytest.fixture(scope="module")
def saved_tour(browser, server, tmp_path_factory):
    with browser.new_page() as page:
        page.goto(f"{server.url}/walkthrough?text={TEXT}&target=A cat")
        press(page, "Share")
        with page.expect_download(timeout=60_000) as download:
            press(page, "Guided tour as one HTML file (takes a moment)")
        path = shutil.copy(download.value.path(), tmp_path_factory.mktemp("tour") / download.value.suggested_filename)
    assert path.stat().st_size < 10_000_000
    return path


@pytest.fixture
def page(new_tab, saved_tour):
    page = new_tab(HUGE, offline=True)
    page.goto(saved_tour.as_uri())
    page.wait_for_selector("[data-step]")
    return page


def click_any_cell(matrix, draw):
    """Gives the digits that it showed, if any."""
    return matrix.evaluate(CLICK, [draw.random(), draw.random()])


def selected_cell(page, trace):
    """As the page's own boxes name it."""
    name = step_of(page)
    cell = [0] * trace[name].ndim
    if "head" in trace.axes(name):
        cell[1] = page.get_by_label("head", exact=True).evaluate("list => list.selectedIndex")
    for box, entry in page.locator("[data-id^=cell-]").evaluate_all(
        "all => all.map(box => [box.dataset.id, box.value])"
    ):
        cell[int(box.removeprefix("cell-"))] = int(entry)
    return float(trace[name][tuple(cell)])


@pytest.mark.parametrize("in_columns", [False, True])
def test_every_stop_opens_and_a_clicked_cell_is_the_traces(page, model, in_columns):
    trace, draw = model.run(TEXT, "A cat"), random.Random(in_columns)
    walk = Walk(Place(), trace, model.config)
    expect(page.locator("h1")).to_contain_text(TEXT)
    if in_columns:
        page.keyboard.press("ArrowRight")  # the first stop looks alike in both
        page.locator('[data-id="notation"]').click()
        page.locator('[data-id="previous"]').click()
    for _ in walk.stops():
        assert step_of(page) == walk.place.step
        for place, name in enumerate(page.locator(CLICKABLE).evaluate_all("all => all.map(each => each.dataset.name)")):
            digits = click_any_cell(page.locator(CLICKABLE).nth(place), draw)
            notice = page.locator(".missing").inner_text()
            assert "is a parameter" in notice if name in trace.parameters else notice == "", name
            value = number(page.locator(".arithmetic .value").inner_text().replace("∞", "inf"))
            assert value == pytest.approx(selected_cell(page, trace), abs=1e-3)
            if digits and step_of(page) == name:
                assert value == pytest.approx(number(digits.replace("∞", "inf")), abs=0.006, rel=0.006)
            if step_of(page) != walk.place.step:
                page.locator('[data-id="back"]').dispatch_event("click")
        page.keyboard.press("ArrowRight")
        walk.act(Move(1))


def test_the_other_controls_work_or_say_why_not(page, model):
    trace = model.run(TEXT, "A cat")
    expect(page.locator('[data-id="tour"], .stage a, .stage code')).to_have_count(1)
    expect(page.locator('[data-id="tour"]')).to_be_hidden()
    page.locator('[data-id="code"]').click()
    expect(page.locator(".stage code")).to_be_visible()
    page.locator("dfn").first.click()
    expect(page.locator(".term-card")).to_be_visible()
    page.keyboard.press("Escape")

    page.locator(".box.self_attention").click()
    page.locator('.operand[title*="w_q.weight"]').first.click()
    expect(page.locator(".missing")).to_contain_text("is a parameter")
    page.locator('[data-id^="sibling-"][data-id$=".weights"]').click()
    page.get_by_label("layer", exact=True).select_option(index=2)
    page.get_by_label("head", exact=True).select_option(index=3)
    assert shown_value(page) == pytest.approx(trace["encoder.2.self_attention.weights"][0, 3, 1, 0].item(), abs=1e-3)
    page.locator(".box.masks").first.click()
    page.locator(".box.output").first.click()
    expect(page.locator(".missing")).to_contain_text("not in this file")

    page.locator(".box.next_word").click()
    page.keyboard.press("ArrowRight")
    page.locator('[data-id="bar-1"]').click()
    assert shown_value(page) == pytest.approx(trace["probabilities"][0, 1].topk(2).values[1].item(), rel=0.01)
