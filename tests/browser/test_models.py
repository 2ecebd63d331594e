import pytest
from playwright.sync_api import expect

import transformer
from benchmarks.harness import heatmap, settle
from tests.browser.actions import click, press


def bring(page, name):
    box = page.get_by_role("dialog").get_by_role("combobox")
    box.fill(str(name))
    box.press("Enter")
    settle(page)


def test_a_folder_opens_and_a_wrong_one_leaves_the_model_usable(visit, family_folders, tmp_path):
    page = visit("/attention")
    press(page, "Other…")
    bring(page, tmp_path)
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("config.json is missing", timeout=30_000)
    expect(page.locator(".output b")).to_have_text("I have a cat.")
    bring(page, family_folders["gpt2"])
    expect(page.locator(".head")).to_have_count(2 * 5, timeout=30_000)


def test_a_link_opens_no_path(new_tab, server, family_folders):
    page = new_tab()
    page.goto(f"{server.url}/?model={family_folders['gpt2']}")
    settle(page)
    expect(page.locator(".notice")).to_contain_text("showing zh-en")


def test_the_trace_downloads(visit, trace):
    page = visit()
    press(page, "Share")
    with page.expect_download() as download:
        page.get_by_role("button", name="Every step as safetensors").click()
    assert transformer.load_trace(download.value.path()).transcript == trace.transcript


@pytest.mark.hub
def test_the_classic_example_in_one_click(visit):
    transformer.load("google-bert/bert-base-uncased")
    page = visit("/attention")
    click(page, "text=in bert-base-uncased")
    page.wait_for_selector('[data-head="encoder.3.10"]')
    assert heatmap(page)[8][2] == pytest.approx(0.917, abs=1e-3)
    expect(page.get_by_text("Most heads show no such thing")).to_be_visible()
