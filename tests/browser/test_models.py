import pytest
from playwright.sync_api import expect

import transformer
from benchmarks.harness import heatmap, serving, settle
from tests.browser.actions import click, press
from tests.stand_in_hub import serving_hub


def as_host(new_tab, server, path="/attention"):
    page = new_tab()
    page.goto(server.url + path + server.token)
    settle(page)
    return page


def bring(page, name):
    box = page.get_by_role("dialog").get_by_role("textbox")
    box.fill(str(name))
    box.press("Enter")
    settle(page)


def test_a_folder_opens_and_a_wrong_one_leaves_the_model_usable(new_tab, server, family_folders, tmp_path):
    page = as_host(new_tab, server)
    assert "token" not in page.url
    page.goto(f"{server.url}/attention")  # the browser stays the host's
    settle(page)
    press(page, "Other…")
    bring(page, tmp_path)
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("config.json is missing", timeout=30_000)
    expect(page.locator(".output b")).to_have_text("I have a cat.")
    bring(page, family_folders["gpt2"])
    expect(page.locator(".head")).to_have_count(2 * 5, timeout=30_000)


@pytest.mark.slow
def test_a_download_is_tried_again_with_enter_and_cancelled_by_closing(new_tab, family_folders, tmp_path, monkeypatch):
    with serving_hub(family_folders["gpt2"]) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.address)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
        hub.delay = 1.5
        with serving() as server:
            page = as_host(new_tab, server)
            dialog = page.get_by_role("dialog")
            press(page, "Other…")
            bring(page, f"{hub.address}/test/slow/tree/main")
            expect(dialog).to_contain_text("MB from 127.0.0.1", timeout=30_000)
            dialog.get_by_role("button", name="Download").click()
            expect(dialog).to_contain_text("cancels the download", timeout=30_000)
            page.keyboard.press("Escape")
            page.wait_for_timeout(5000)
            assert "model.safetensors" not in hub.fetched
            expect(page.locator(".output b")).to_have_text("I have a cat.")

            press(page, "Other…")
            bring(page, "test/flaky")
            expect(dialog.get_by_role("alert")).to_contain_text("failing or busy", timeout=30_000)
            hub.is_failing = False
            dialog.get_by_role("textbox").press("Enter")
            dialog.get_by_role("button", name="Download").click()
            expect(page.locator(".head")).to_have_count(2 * 5, timeout=30_000)
            assert "Traceback" not in server.log.read_text()


def test_anyone_else_is_told_where_the_hosts_link_is(visit):
    page = visit("/attention#token=guessed")
    press(page, "Other…")
    expect(page.get_by_role("dialog")).to_contain_text("look in the terminal")
    expect(page.get_by_role("dialog").get_by_role("textbox")).to_have_count(0)


def test_a_link_opens_no_path(new_tab, server, family_folders):
    page = new_tab()
    page.goto(f"{server.url}/?model={family_folders['llama']}")
    settle(page)
    expect(page.locator(".notice")).to_contain_text("showing zh-en")


def test_the_trace_downloads(visit, trace):
    page = visit()
    press(page, "Share")
    with page.expect_download() as download:
        page.get_by_role("button", name="Every step as safetensors").click()
    assert transformer.load_trace(download.value.path()).transcript == trace.transcript


@pytest.mark.hub
def test_the_classic_example_in_one_click(new_tab, server):
    transformer.load("google-bert/bert-base-uncased")
    page = as_host(new_tab, server)
    click(page, "text=in bert-base-uncased")
    page.wait_for_selector('[data-head="encoder.3.10"]')
    assert heatmap(page)[8][2] == pytest.approx(0.917, abs=1e-3)
    expect(page.get_by_text("the strongest one is an exception")).to_be_visible()
