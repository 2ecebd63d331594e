from urllib.parse import parse_qsl, urlsplit

import pytest

from benchmarks.harness import ROOT, settle, table, type_sentence
from tests.browser.actions import click, press, shown_value, step_of
from transformer.catalogue import phrase
from transformer.course.path import CHAPTERS

RELEASED = {
    "/?step=next_word": "walkthrough",
    "/?model=pocket&step=encoder.0.self_attention.scores&cell=0,0,1,2&notation=columns": "walkthrough",
    "/?tour=off": "walkthrough",
    "/why_attention?part=root_d": "why_attention",
    "/positions?part=order&text=Tom+loves+Mary.": "positions",
    "/decoding?part=masks": "decoding",
    "/what_if?part=rank_heads": "what_if",
}


def stop_of(page):
    return dict(parse_qsl(urlsplit(page.url).query))["stop"]


def test_released_addresses_open_what_they_name(new_tab, server):
    page = new_tab()
    for link, name in RELEASED.items():
        page.goto(server.url + link)
        settle(page)
        assert (urlsplit(page.url).path, page.title().split(" ·")[0]) == (
            f"/{name}",
            phrase(f"shell.page_{name}", "en"),
        )
        assert set(parse_qsl(urlsplit(link).query)) < set(parse_qsl(urlsplit(page.url).query))
        assert page.locator(".problem, .notice:has-text('link')").count() == 0


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_first_screen_fits_and_a_line_has_its_arithmetic(visit, language):
    page = visit("/", lang=language)
    assert page.locator("a.primary").count() == 1
    assert page.locator(".contents a").last.bounding_box()["y"] < 740
    assert page.locator(".links path").count() >= 6
    click(page, '[data-id="query-3"]')
    assert 0.2 < shown_value(page) <= 1


def test_the_first_screens_tokens_stay_text_in_a_spreadsheet(visit, model):
    header, *rows = table(visit("/", text="=1+1"), '[data-view="whole"] figure')
    assert header[1] == f"[0] {model.run('=1+1').source_tokens[0]}"
    assert all(label.startswith("[") for label in [*header[1:], *(row[0] for row in rows)])


def test_a_chapter_is_ticked_off_and_the_browser_remembers(visit, server):
    page = visit("/")
    press(page, "The full course →", "link")
    assert page.locator(".merges tr").last.locator("td").all_inner_texts() == ["␣unb", "el", "ie", "v", "able"]
    for stop in [*CHAPTERS["seq2seq"][2:], "waiting"]:
        page.keyboard.press("ArrowRight")
        settle(page)
        assert stop_of(page) == stop
        if stop == "embedding":
            assert (step_of(page), page.locator("code").count()) == ("encoder.embedding", 0)
            press(page, "Code")
            assert "table(ids)" in page.locator("code").inner_text()
    page.goto(server.url)
    settle(page)
    assert page.locator(".contents i").all_inner_texts()[:2] == ["✓", "2"]
    click(page, '[data-id="course-continue"]')
    assert stop_of(page) == "waiting"


def test_a_term_opens_its_definition_and_leads_on(visit):
    page = visit("/", stop="scores")
    page.locator('[data-term="query"]').first.click()
    assert "qⁱ" in page.locator(".term-card").inner_text()
    press(page, "See it in the course")
    assert stop_of(page) == "q"


def test_a_wrong_answer_is_explained_and_a_right_one_worked_out(visit):
    page = visit("/", stop="check_decoder")
    card = page.locator('[data-key="masked_moves"]')
    for box in card.get_by_role("checkbox").all():
        box.check()
    card.get_by_role("button", name="Check").click()
    assert card.get_by_role("alert").inner_text() == "That would be so without the causal mask."
    page.locator('[data-key="masked_weight"] input').fill("0")
    page.keyboard.press("Enter")
    settle(page)
    assert (page.locator(".text.right").count(), shown_value(page)) == (1, 0)


def test_an_answer_returns_with_its_question_and_its_verdict_clears_as_it_is_retyped(visit):
    page = visit("/", stop="check_seq2seq")
    box, verdict = page.locator('[data-key="runs"] input'), page.locator(".text.right")
    box.fill("共六次")
    box.press("Enter")
    settle(page)
    click(page, '[data-id="stop-pick"]')
    type_sentence(page, "你好。")
    click(page, '[data-id="stop-check_seq2seq"]')
    assert (box.input_value(), verdict.is_visible()) == ("", False)
    type_sentence(page, "我有一只猫。")
    assert (box.input_value(), verdict.is_visible()) == ("共六次", True)
    box.fill("六十")
    assert not verdict.is_visible()


def test_a_head_stays_chosen_a_box_leads_to_its_stop_and_the_end_offers_the_notebook(visit):
    page = visit("/", stop="k", lang="zh")
    page.locator(".toolbar .choices select").last.select_option(index=2)
    settle(page)
    click(page, '[data-id="course-next"]')
    assert (stop_of(page), "head=2" in page.url) == ("v", True)
    click(page, ".diagram .masked_attention")
    assert (stop_of(page), page.locator(".stops [aria-current]").inner_text()) == ("masked", "因果掩码")
    page.go_back()
    settle(page)
    assert (stop_of(page), "head=2" in page.url) == ("v", True)
    click(page, '[data-id="chapters"]')
    click(page, '[data-id="chapter-10"]')
    click(page, '[data-id="stop-check_today"]')
    with page.expect_download() as saved:
        page.get_by_role("button", name="下载 notebook").click()
    assert saved.value.path().read_bytes() == (ROOT / "examples" / "write_it_yourself.zh.ipynb").read_bytes()
