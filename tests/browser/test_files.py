"""Saved pictures are drawn again by programs that are not a browser."""

import io
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.harness import heatmap, saved, table
from tests.browser.actions import click, press, required

TEXT = "My friend likes swimming =1+2 <b>"
PLAIN = {"svg", "g", "rect", "path", "line", "text", "tspan"}


def grey(content, size=None):
    image = Image.open(io.BytesIO(content)).convert("RGBA")
    flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("L")
    return np.asarray(flat.resize(size, Image.Resampling.BOX) if size else flat, float)


@pytest.mark.slow
def test_other_programs_draw_what_the_browser_draws(visit, tmp_path):
    rsvg, office = required("rsvg-convert"), required("soffice")
    page = visit("/attention", text=TEXT, kind="decoder", layer=1, head=2)
    step = visit(text=TEXT, step="encoder.0.self_attention.q", head=3)
    beam = visit("/decoding", part="beam")
    figures = {
        "overview": (page, ".overview figure"),
        "heatmap": (page, ".heat figure"),
        "lines": (page, ".threads figure"),
        "weights": (step, 'figure:has([data-name$="w_q.weight"])'),
        "slide": (step, ".heading"),
        "chart": (beam, "figure:has(.plot)"),
    }
    browsers, names, words = {}, {}, {}
    for key, (tab, figure) in figures.items():
        download = saved(tab, figure, "SVG")
        names[key] = download.suggested_filename
        root = ElementTree.parse(shutil.copy(download.path(), tmp_path / f"{key}.svg")).getroot()
        words[key] = "".join(root.itertext()).replace("\u00a0", " ")
        assert key == "chart" or {each.tag.split("}")[1] for each in root.iter()} <= PLAIN, key
        assert "zh-en · " in words[key], key
        browsers[key] = saved(tab, figure, "PNG").path().read_bytes()
        pixels = grey(browsers[key])
        assert min(pixels[:, :6].min(), pixels[:, -6:].min(), pixels[:6].min(), pixels[-6:].min()) > 250, (
            f"{key} is cut"
        )

    assert names["heatmap"] == "zh-en-Decoder-masked-self-attention-Layer-1-Head-2.svg"
    assert names["slide"] == "zh-en-encoder.0.self_attention.q-Head-3.svg"
    for part in (step.locator(".stage h3").inner_text(), "Q = X W", f"= {step.locator('.value').inner_text()}"):
        assert part in words["slide"]

    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    files = [f"{key}.svg" for key in figures]
    subprocess.run([office, profile, "--headless", "--convert-to", "png", *files], cwd=tmp_path, check=True)
    for key, browser in browsers.items():
        by_rsvg = subprocess.run([rsvg, tmp_path / f"{key}.svg"], capture_output=True, check=True).stdout
        for other in (by_rsvg, (tmp_path / f"{key}.png").read_bytes()):
            expected, found = grey(browser, (24, 24)), grey(other, (24, 24))
            assert np.corrcoef(expected.flat, found.flat)[0, 1] > 0.85, key
            assert np.abs(expected - found).max() < 60, key


def test_csv_files_hold_the_weights_and_the_tokens(visit, model):
    page, trace = visit("/attention", text=TEXT, kind="encoder", layer=0, head=0), model.run(TEXT)
    tokens = [f"[{place}] {label}" for place, label in enumerate(trace.source_tokens)]
    for figure, role in [(".threads figure", "weights"), (".detail figure:has([aria-label='Keys K'])", "k")]:
        _, *rows = table(page, figure)
        assert [row[0] for row in rows] == tokens
        np.testing.assert_allclose(
            np.array(rows)[:, 1:].astype(float), trace[f"encoder.0.self_attention.{role}"][0, 0], atol=1e-5
        )


def test_shared_html_opens_on_the_head_on_screen_and_says_whose_words_they_are(visit, new_tab, tmp_path):
    page = visit("/attention", target="A cat.")
    click(page, '[data-id="decoder.1.3"]')
    press(page, "Share")
    with page.expect_download() as download:
        press(page, "Attention view as one HTML file")
    opened = new_tab()
    opened.goto(shutil.copy(download.value.path(), tmp_path / "view.html").as_uri())
    opened.wait_for_selector('[data-head="decoder.1.3"]')
    expect(opened.locator("h3")).to_have_text(
        "zh-en · 我有一只猫。 → A cat. (a given target, not the model's own output)"
    )


@pytest.mark.parametrize("in_notebook", [False, True])
def test_the_saved_view_needs_no_server(new_tab, model, tmp_path, in_notebook):
    trace, path = model.run("猫 </script><b>"), tmp_path / "view.html"
    if in_notebook:
        path.write_text('<meta charset="utf-8">' + trace._repr_html_(), encoding="utf-8")
    else:
        trace.save_html(path)
    page = new_tab()
    page.goto(path.as_uri())
    frame = page.frames[-1]
    frame.locator('[data-id="encoder.2.1"]').click()
    frame.wait_for_selector('[data-head="encoder.2.1"]')
    np.testing.assert_allclose(heatmap(frame), trace["encoder.2.self_attention.weights"][0, 1], atol=1e-7)
    expect(frame.locator("h3")).to_contain_text("猫 </script><b>")
