"""What a person does on a page."""

import os
import re
import shutil

import pytest

from benchmarks.harness import settle

CENTRE = """([selector, row, column]) => {
  const surface = document.querySelector(selector);
  surface.scrollIntoViewIfNeeded();
  const { x, y, width, height } = surface.getBoundingClientRect();
  return [x + ((column + 0.5) * width) / surface.dataset.columns, y + ((row + 0.5) * height) / surface.dataset.rows];
}"""


def required(program):
    found = shutil.which(program) or shutil.which(program, path="/usr/sbin")
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on PATH")
    return found


def press(page, name, role="button"):
    page.get_by_role(role, name=re.compile(f"^{re.escape(name)}( ?▾)?$")).first.click()
    settle(page)


def open_page(page, title, menu=None):
    """Through Streamlit's navigation."""
    if page.viewport_size["width"] < 768:
        page.get_by_test_id("stExpandSidebarButton").click()
        links = page.get_by_test_id("stSidebarNavLink")
    elif menu:
        page.get_by_test_id("stTopNavSection").filter(has_text=menu).last.click()
        links = page.get_by_test_id("stTopNavDropdownLink")
    else:
        links = page.get_by_test_id("stTopNavLink")
    links.filter(has_text=title).first.click()
    page.wait_for_function("(title) => document.title.startsWith(title)", arg=title)
    settle(page)


def click(page, selector):
    page.locator(selector).first.click()
    settle(page)


def choose(page, name, value):
    page.locator(f'[data-id="{name}"]').select_option(value)
    settle(page)


def own_translation(page, text):
    click(page, '[data-key="own"] button')
    page.locator('[data-id="target"]').fill(text)
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    settle(page)


def point_at_cell(page, row, column, matrix="svg.result"):
    """Measured in one go, since the matrix may be drawn anew at any time."""
    page.locator(f"{matrix} .surface").first.wait_for()
    page.mouse.move(*page.evaluate(CENTRE, [f"{matrix} .surface", row, column]))


def click_cell(page, row, column, matrix="svg.result"):
    point_at_cell(page, row, column, matrix)
    page.mouse.down()
    page.mouse.up()
    settle(page)


def number(text):
    return float(text.replace("−", "-"))


def shown_value(page):
    return number(page.locator(".arithmetic .value").last.inner_text())


def step_of(page):
    return page.locator("[data-step]").get_attribute("data-step")


def edit(page, row, column, text):
    cell = page.locator(f'[data-id="input-{row}-{column}"]')
    cell.fill(text)
    cell.press("Enter")
    settle(page)


def outputs(page, norm):
    cells = page.locator(f'svg[data-name="{norm}.output"]').first.locator(".digits text")
    return [number(each) for each in cells.all_text_contents()]
