"""What a person does on a page."""

import os
import re
import shutil

import pytest

from benchmarks.harness import settle


def required(program):
    found = shutil.which(program) or shutil.which(program, path="/usr/sbin")
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on PATH")
    return found


def press(page, name, role="button"):
    page.get_by_role(role, name=re.compile(f"^{re.escape(name)}( ?▾)?$")).first.click()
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
    surface = page.locator(f"{matrix} .surface").first
    surface.scroll_into_view_if_needed()
    box, rows, columns = (
        surface.bounding_box(),
        *(int(surface.get_attribute(f"data-{each}")) for each in ("rows", "columns")),
    )
    page.mouse.move(box["x"] + (column + 0.5) * box["width"] / columns, box["y"] + (row + 0.5) * box["height"] / rows)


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
    return [number(each) for each in page.locator(f'svg[data-name="{norm}.output"] .digits text').all_text_contents()]
