from playwright.sync_api import expect

from tests.browser.actions import click, click_cell, press, shown_value
from tests.browser.test_experiments import PASTE


def test_type_paste_follow_an_operand_and_open_the_link_again(visit):
    page = visit("/attention_by_hand")
    expect(page.locator(".finding")).to_have_text("“it” attends most to “dog”: 0.73")
    assert page.locator(".by-hand").evaluate("view => view.getBoundingClientRect().bottom") < 700

    page.locator('[data-id="hand-x-1-1"]').fill("3")
    click_cell(page, 1, 0, 'svg[data-name="self_attention.scores"]')
    expect(page.locator(".line")).to_have_text("A[it, dog] = 3×2 + 0×0 = 6")
    click(page, ".operand.q")
    expect(page.locator(".line")).to_have_text("Q[it, 0] = 0×0 + 3×1 + 0×1 = 3")
    expect(page.locator("input.read")).to_have_count(6)
    page.locator(".operand").nth(2).click()
    expect(page.locator('[data-id="hand-x-1-1"]')).to_be_focused()

    page.locator('[data-id="hand-x-0-0"]').evaluate(PASTE, "<b>\t1\t2\r\n猫\t3\t4\r\n")
    expect(page.locator(".problem")).to_contain_text("W_Q is 3 × 2, and must be 2 × 2")
    click(page, '[data-id="hand-fit"]')
    press(page, "Columns: KᵀQ")
    again = visit("/" + page.url.rsplit("/", 1)[1])
    expect(again.locator('[data-id="hand-x-name-0"]')).to_have_value("<b>")
    expect(again.locator(".line")).to_have_text("Q[0, 猫] = 0×3 + 1×4 + 1×0 = 4")
    assert shown_value(page) == 4
