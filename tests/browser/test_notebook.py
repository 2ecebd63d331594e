"""`transformer.show` in a real JupyterLab."""

import json
import re
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from benchmarks import harness
from tests.browser.actions import click_cell, number

STEP = "encoder.0.self_attention.scores"
CELLS = [
    f"import transformer\ntrace = transformer.load().run('我有一只猫。')\n"
    f"transformer.show(trace, step='{STEP}', head=1, tour=False)\nnothing = None",
    "transformer.show('positions', part='code')",
]


@pytest.fixture
def jupyterlab(tmp_path, monkeypatch):
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path / f".{name}"))
    monkeypatch.setenv("PYTHONPATH", str(harness.ROOT))
    options = [
        "--no-browser", "--allow-root", "--ip=127.0.0.1", "--IdentityProvider.token=test", "--expose-app-in-browser",
        "--LabApp.news_url=None", "--LabApp.extension_manager=readonly", "--ServerApp.port_retries=0",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]  # fmt: skip
    with harness.serving([sys.executable, "-m", "jupyterlab", *options], folder=tmp_path) as server:
        yield server
        for kernel in server.process.children(recursive=True):
            kernel.kill()


def command(page, name, **arguments):
    page.evaluate("([name, given]) => jupyterapp.commands.execute(name, given).then(() => {})", [name, arguments])


def test_views_are_live_in_jupyterlab_and_a_saved_notebook_keeps_their_pictures(new_tab, jupyterlab, tmp_path, trace):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, file := tmp_path / "views.ipynb")
    page = new_tab((1366, 1800))
    page.set_default_timeout(120_000)
    page.goto(f"{jupyterlab.url}/lab/tree/views.ipynb?token=test")
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'")
    command(page, "notebook:run-all-cells")
    views, stills = page.locator(".glass-notebook"), page.locator(".glass-still img:visible")
    views.nth(1).locator(".js-plotly-plot .main-svg").first.wait_for()
    assert (views.count(), stills.count()) == (2, 0)

    click_cell(page, 2, 3, ".glass-notebook svg.result")
    value = number(views.first.locator(".arithmetic .value").last.inner_text())
    assert value == pytest.approx(trace[STEP][0, 1, 2, 3].item(), abs=1e-3)
    assert len(harness.table(page, ".glass-notebook figure:has(svg.result)")) == 1 + len(trace.source_ids)

    step = views.first.locator("[data-step]")
    for key in ("d", "d", "a", "ArrowRight"):  # JupyterLab would delete the cell, and add one
        page.keyboard.press(key)
    expect(step).to_have_attribute("data-step", "encoder.0.self_attention.scaled", timeout=60_000)
    assert page.locator(".jp-Notebook .jp-Cell").count() == len(CELLS)
    for elsewhere in (views.nth(1).locator("h2").first, page.locator(".jp-InputPrompt").first):
        elsewhere.click()
        page.keyboard.press("ArrowRight")
        harness.settle(page)
        assert step.get_attribute("data-step") == "encoder.0.self_attention.scaled"

    command(page, "apputils:change-theme", theme="JupyterLab Dark")
    expect(step).to_have_css("color", re.compile(r"rgba?\(255, 255, 255"), timeout=60_000)

    command(page, "docmanager:save")
    outputs = [cell["outputs"] for cell in json.loads(file.read_text("utf-8"))["cells"]]
    assert [[each["output_type"] for each in cell] for cell in outputs] == [["display_data"] * 2] * 2
    assert "<script" not in str(outputs)
    assert file.stat().st_size < 100_000

    command(page, "application:close-all")
    (tmp_path / "saved.ipynb").write_bytes(file.read_bytes())
    page.evaluate("jupyterapp.commands.execute('docmanager:open', {path: 'saved.ipynb'}).then(() => {})")
    expect(stills).to_have_count(4, timeout=60_000)
    assert stills.evaluate_all("(images) => Promise.all(images.map((each) => each.decode()))")
    assert views.count() == 0
