"""The page "Many sentences"."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from benchmarks.harness import settle, type_sentence
from tests.browser.actions import open_page, press


def test_uploaded_sentences_are_compared_and_kept(visit, model):
    page = visit("/compare", b="not-offered")
    box = page.get_by_test_id("stTextArea").locator("textarea")
    expect(page.get_by_text("Translations that differ")).to_contain_text("of 48")
    expect(page.get_by_test_id("stPlotlyChart")).to_have_count(3)
    page.wait_for_url(lambda url: {"a=zh-en", "b=zh-en-batchnorm"} <= set(urlsplit(url).query.split("&")))
    entries = page.evaluate("history.length")

    text = f"他喜欢看书。\n=1+1, *a*\n{'猫' * 200}"
    page.get_by_test_id("stPopoverButton").click()
    for content, said in ((text.encode("utf-16"), "*a*.txt, line 1"), (text.encode(), "Line 3 is left out")):
        page.locator("input[type=file]").set_input_files(
            {"name": "*a*.txt", "mimeType": "text/plain", "buffer": content}
        )
        expect(page.get_by_test_id("stText").filter(has_text=said)).to_be_visible()
        settle(page)
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as CSV").click()
    saved = download.value.path().read_text(encoding="utf-8-sig")
    assert f'1,"他喜欢看书。","{model.translate("他喜欢看书。")}"' in saved
    assert '2,"\'=1+1, *a*"' in saved
    expect(page.get_by_test_id("glide-cell-2-1")).to_contain_text("=1+1, *a*")

    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 52})
    expect(page.locator("svg.result").first).to_contain_text("喜")
    press(page, "Walkthrough", "radio")
    type_sentence(page, "我们是朋友。")
    page.get_by_text("简体中文").click()
    expect(page.get_by_text("2 句中")).to_be_visible()
    settle(page)
    expect(page.locator("[data-step]")).to_have_count(1)
    assert page.evaluate("history.length") == entries

    open_page(page, "术语表", "更多")
    open_page(page, "多句比较", "实验")
    expect(box).to_have_value(text)
