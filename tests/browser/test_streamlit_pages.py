"""A teacher's scripts as pages of the app, and views in anybody's own Streamlit app."""

import re
import shutil
import sys

import pytest
from playwright.sync_api import expect

from benchmarks.harness import APP, ROOT, serving, settle, type_sentence
from tests.browser.actions import click, click_cell, open_page, press, shown_value
from transformer.catalogue import phrase

OWN_APP = """
import streamlit as st, torch, transformer

st.session_state["runs"] = st.session_state.get("runs", 0) + 1
st.text(f"script run {st.session_state['runs']}")
text = st.text_input("Mine", "他喜欢看书。")
for _ in range(2):
    transformer.show("walkthrough", step="encoder.0.self_attention.q", tour=False, bar=False)
transformer.show("positions", text=text, lang="zh", key="third")
with transformer.watch(norm := torch.nn.LayerNorm(2)) as seen:
    norm(torch.tensor([[1.0, len(text)]]))
transformer.show(seen, why="statistic,0,0")
edited = transformer.load().run("我有一只猫。", edits={"encoder.positions": torch.zeros_like})
transformer.show(edited, step="encoder.0.self_attention.scores", cell=(0, 1, 2, 3))
"""


@pytest.fixture(scope="module")
def with_own_pages(browser, tmp_path_factory):
    folder = shutil.copytree(ROOT / "examples" / "pages", tmp_path_factory.mktemp("own") / "pages")
    (folder / "我的页面.py").write_text(
        "import streamlit as st, transformer\nst.text('It wrote ' + transformer.current().output)", "utf-8"
    )
    (folder / "broken.py").write_text("def (")
    (folder / "_helper.py").write_text("")
    with serving((*APP, "--pages", str(folder))) as server:
        yield server


@pytest.mark.slow
def test_a_dropped_script_follows_the_bar_and_a_broken_one_harms_no_other(visit, with_own_pages, model):
    page = visit("/我的页面", with_own_pages.url, text="他喜欢看书。")
    expect(page.get_by_test_id("stText")).to_have_text(f"It wrote {model.translate('他喜欢看书。')}")
    type_sentence(page, "我们是朋友。")
    expect(page.get_by_test_id("stText")).to_have_text(f"It wrote {model.translate('我们是朋友。')}")
    type_sentence(page, " ")
    expect(page.locator(".notice")).to_contain_text("Type a sentence")
    expect(page.get_by_test_id("stException")).to_have_count(0)
    type_sentence(page, "我们是朋友。")

    open_page(page, "broken", "Your pages")
    expect(page.get_by_text("SyntaxError").first).to_be_visible()
    page.keyboard.press("Escape")
    open_page(page, "strongest links", "Your pages")
    expect(page.locator("svg.result")).to_contain_text("朋")
    type_sentence(page, "我有一只猫。")
    expect(page.locator("svg.result")).to_contain_text("猫")
    assert "step=" not in page.url
    click(page, '[data-id="next"]')
    reached = page.locator("[data-step]").get_attribute("data-step")
    open_page(page, "我的页面", "Your pages")
    open_page(page, "strongest links", "Your pages")
    expect(page.locator("[data-step]")).to_have_attribute("data-step", reached)
    assert "_helper" not in page.content()


@pytest.mark.slow
def test_views_share_somebodys_page(new_tab, tmp_path, model):
    (tmp_path / "mine.py").write_text(OWN_APP, "utf-8")
    plain = (sys.executable, "-m", "streamlit", "run", str(tmp_path / "mine.py"), "--runner.postScriptGC=true")
    with serving(plain, "--server.port") as server:
        page = new_tab()
        page.goto(f"{server.url}/?mine=1")
        views = page.locator("[data-step]")
        expect(views).to_have_count(3, timeout=90_000)
        settle(page)
        expect(page.locator(".plot .trace")).to_have_count(4)

        def steps():
            return [each.get_attribute("data-step").rsplit(".")[-1] for each in views.all()]

        click(page, '[data-id="next"] >> nth=1')
        page.keyboard.press("ArrowRight")
        settle(page)
        assert steps() == ["q", "v", "scores"]
        expect(page.locator('[data-id="next"]').first).to_contain_text("Next")
        edited = model.run("我有一只猫。", edits={"encoder.positions": lambda each: each * 0})
        scores = edited["encoder.0.self_attention.scores"]
        assert shown_value(page) == pytest.approx(scores[0, 1, 2, 3].item(), abs=1e-2)
        click_cell(page, 0, 1, '[data-step$="scores"] svg.result')
        assert shown_value(page) == pytest.approx(scores[0, 1, 0, 1].item(), abs=1e-2)
        click(page, '[data-step$="scores"] .operand')
        press(page, "← Back")
        assert steps() == ["q", "v", "scores"]
        expect(page.get_by_test_id("stText")).to_have_text("script run 1")
        assert (page.url, page.evaluate("history.length")) == (f"{server.url}/?mine=1", 2)

        expect(mean := page.locator('[data-key="own"] .arithmetic .value')).to_have_text("3.5")
        page.get_by_label("Mine").fill("我们是好朋友。")
        page.keyboard.press("Enter")
        expect(page.locator('[data-id="text"]')).to_have_value("我们是好朋友。", timeout=60_000)
        expect(mean).to_have_text("4", timeout=60_000)
        assert steps() == ["q", "v", "scores"]
        assert "Traceback" not in server.log.read_text()


@pytest.mark.parametrize(("language", "menu"), [("en", "More"), ("zh", "更多")])
@pytest.mark.slow
def test_the_navigation_fits_1280_pixels(new_tab, with_own_pages, language, menu):
    page = new_tab((1280, 720))
    page.goto(f"{with_own_pages.url}/glossary?lang={language}")
    settle(page)
    for shown in (menu, {"en": "Your pages", "zh": "你的页面"}[language]):
        expect(page.get_by_test_id("stTopNavSection").filter(has_text=shown).last).to_be_in_viewport(ratio=1)


def test_the_teachers_page_saves_a_worksheet_and_keeps_its_choices_in_the_address(visit):
    page = visit("/teachers", minutes=90, sheet="<b>", text="他喜欢看书。")
    expect(page.get_by_text("85–90")).to_be_visible()
    page.get_by_label("Seed").fill("31")
    page.keyboard.press("Enter")
    page.wait_for_url("**minutes=90*sheet=31*")
    with page.expect_download() as download:
        page.get_by_role("button", name=phrase("worksheet.save_sheet", "en")).click()
    assert download.value.suggested_filename == "worksheet-31-en.html"

    page.get_by_role("link", name="Queries").click()
    expect(page.locator("svg.result")).to_contain_text("喜")
    settle(page)
    page.go_back()
    expect(page.get_by_label("Seed")).to_have_value("31")

    page.goto("about:blank")
    page.set_content(download.value.path().read_text(encoding="utf-8"))
    expect(page.locator("h1")).to_contain_text("31")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 4


def test_the_glossary_finds_a_term_and_leads_to_its_stop(visit):
    page = visit("/glossary", lang="zh")
    page.get_by_label("查找术语").fill("bleu")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("stPageLink")).to_have_count(1)
    page.get_by_test_id("stPageLink").get_by_role("link").click()
    page.wait_for_url("**lang=zh*stop=twins*")
