"""The tour as a file, opened from the disk with no network."""

import random
import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.actions import CENTRE, number, press, shown_value, step_of
from transformer.views.walk import Place, Walk

TEXT = "猫 <b>"
HUGE = (3840, 2160)  # where the most cells show digits


@pytest.fixture(scope="module")
def saved_tour(browser, server, tmp_path_factory):
    with browser.new_page() as page:
        page.goto(f"{server.url}/walkthrough?text={TEXT}&target=A cat")
        press(page, "Share")
        with page.expect_download(timeout=60_000) as download:
            press(page, "Guided tour as one HTML file")
        path = shutil.copy(download.value.path(), tmp_path_factory.mktemp("tour") / download.value.suggested_filename)
    assert path.stat().st_size < 10_000_000
    return path


@pytest.fixture
def page(new_tab, saved_tour):
    page = new_tab(HUGE, offline=True)
    page.goto(saved_tour.as_uri())
    page.wait_for_selector("[data-step]")
    return page


def click_any_cell(page, matrix, draw):
    """Gives the digits that it showed."""
    surface = page.locator(f"{matrix} .surface")
    rows, columns = (int(surface.get_attribute(f"data-{axis}")) for axis in ("rows", "columns"))
    row, column = draw.randrange(rows), draw.randrange(columns)
    digits = page.locator(f"{matrix} .digits text").all_text_contents()
    page.mouse.click(*page.evaluate(CENTRE, [f"{matrix} .surface", row, column]))
    return digits and digits[row * columns + column]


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
    return trace[name][tuple(cell)].item()


@pytest.mark.parametrize("in_columns", [False, True])
def test_every_stop_opens_and_a_clicked_cell_is_the_traces(page, model, in_columns):
    trace, draw = model.run(TEXT, "A cat"), random.Random(in_columns)
    walk = Walk(Place(), trace, model.config)
    expect(page.locator("h1")).to_contain_text(TEXT)
    if in_columns:
        page.locator('[data-id="notation"]').click()
    for _ in walk.stops():
        assert step_of(page) == walk.place.step
        for name in page.locator(".panels svg[data-name]:is(.result, :has(.digits))").evaluate_all(
            "all => [...new Set(all.map(each => each.dataset.name))]"
        ):
            digits = click_any_cell(page, f'svg[data-name="{name}"]', draw)
            assert page.locator(".missing").inner_text() == "", name
            value = number(page.locator(".arithmetic .value").inner_text().replace("∞", "inf"))
            assert value == pytest.approx(selected_cell(page, trace), abs=1e-3)
            if digits and step_of(page) == name:
                assert value == pytest.approx(number(digits.replace("∞", "inf")), abs=0.006, rel=0.006)
            if step_of(page) != walk.place.step:
                page.locator('[data-id="back"]').click()
        page.keyboard.press("ArrowRight")
        walk.act({"move": 1})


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
