"""Answers, tables and training steps are there when the learner returns."""

import json

from playwright.sync_api import expect

from benchmarks.harness import settle
from tests.browser.actions import choose, click, edit, open_page, press


def to_chapter(page, number):
    click(page, '[data-id="chapters"]')
    click(page, f'[data-id="chapter-{number}"]')


def test_answers_and_tables_outlast_other_stops_and_the_tab(visit, server):
    page = visit("/", stop="check_seq2seq")
    answer = page.locator('.card input[type="text"]').first
    answer.fill("99")
    answer.press("Enter")
    settle(page)
    cards = page.locator(".card").all_inner_texts()
    to_chapter(page, 3)
    click(page, '[data-id="stop-by_hand"]')
    cell = page.locator('[data-view="by_hand"] input[data-id$="-0-0"]').first
    cell.fill("7")
    cell.press("Enter")
    settle(page)

    to_chapter(page, 1)
    click(page, '[data-id="course-next"]')
    click(page, '[data-id="stop-check_seq2seq"]')
    assert (answer.input_value(), page.locator(".card").all_inner_texts()) == ("99", cards)
    press(page, "Reset my answers")
    page.reload()
    settle(page)
    expect(answer).to_have_value("")

    page.goto(f"{server.url}/?stop=by_hand")
    expect(cell).to_have_value("7")


def test_looking_at_another_table_leaves_ones_own(visit, server):
    page = visit("/norms")
    edit(page, 0, 0, "42")
    for link, shown in [("?table=1,4;3,10", "1"), ("", "42")]:
        page.goto(f"{server.url}/norms{link}")
        settle(page)
        expect(page.locator('[data-id="input-0-0"]')).to_have_value(shown)


def test_progress_of_version_1_opens_whole(new_tab, server):
    page, stored = new_tab(), {"format": 1, "seen": ["waiting", "reach", "check_why"], "last": "reach"}
    page.add_init_script(f"localStorage['glass.progress'] ??= {json.dumps(json.dumps(stored))}")
    page.goto(server.url)
    expect(page.locator('[data-id="course-continue"]')).to_contain_text("RNN")
    now = json.loads(page.evaluate("localStorage['glass.progress']"))
    assert now.items() >= {"format": 2, "seen": [*stored["seen"], "whole"], "last": "reach", "work": {}}.items()


def test_training_steps_outlast_every_way_out_and_back(visit):
    page = visit("/attention", text="长城非常壮观。")
    open_page(page, "How it learned", "Experiments")
    press(page, "Teach it")
    page.get_by_role("button", name="One step").click(click_count=2)
    settle(page)
    counted = page.get_by_text("2 of at most 30 steps")

    click(page, '[data-key="moved"] .operand[title^="grad."]')
    expect(page.locator(".badge")).to_contain_text("This view uses 1")
    press(page, "Teach it")
    expect(counted).to_be_visible()
    for name in ("pocket", "zh-en"):
        choose(page, "model", name)
    page.reload()
    expect(counted).to_be_visible()
    settle(page)

    while "/attention" not in page.url:
        page.go_back()
        settle(page)
    expect(page.locator(".badge")).to_contain_text("Steps taken: 2")
    open_page(page, "The course")
    click(page, '.contents a:has-text("How it learned")')
    click(page, '[data-id="stop-teach"]')
    expect(counted).to_be_visible()
