"""`transformer.show` in a real JupyterLab."""

import json
import sys

import nbformat
import pytest
import torch
from playwright.sync_api import expect

from benchmarks import harness
from tests.browser.actions import click_cell, number
from transformer.catalogue import phrase

STEP = "encoder.0.self_attention.scores"
CELLS = [
    f"import torch, transformer\ntrace = transformer.load().run('我有一只猫。')\n"
    f"transformer.show(trace, step='{STEP}', head=1, tour=False)",
    "torch.manual_seed(0)\nlayer, x = torch.nn.TransformerEncoderLayer(8, 2, dropout=0), torch.randn(7, 2, 8)\n"
    "with transformer.watch(layer) as seen:\n    layer(x)\n"
    "transformer.show(seen, image=torch.rand(3, 8, 12), head=1)",
    "transformer.check(layer, x, language='zh')",
]

# As on a busy computer, the second widget misses anywidget's two seconds for loading. Others may, too.
LATE_WIDGET = """{
  const timeout = AbortSignal.timeout.bind(AbortSignal);
  let count = 0;
  AbortSignal.timeout = (time) => {
    if (time !== 2000 || ++count !== 2) return timeout(time);
    const late = new AbortController();
    queueMicrotask(() => late.abort());
    return late.signal;
  };
  addEventListener("unhandledrejection", (event) => /initialize model/.test(event.reason) && event.preventDefault());
}"""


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


@pytest.mark.slow
def test_views_are_live_in_jupyterlab_and_a_saved_notebook_keeps_their_pictures(new_tab, jupyterlab, tmp_path, trace):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, file := tmp_path / "views.ipynb")
    page = new_tab((1366, 3000))
    page.set_default_timeout(120_000)
    page.add_init_script(LATE_WIDGET)
    page.goto(f"{jupyterlab.url}/lab/tree/views.ipynb?token=test")
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'")
    command(page, "notebook:run-all-cells")
    walkthrough, seen, report = (page.locator(".jp-Notebook .jp-Cell").nth(at) for at in range(len(CELLS)))
    stills, lesson = page.locator(".glass-still:visible"), report.locator(".glass a").first
    lesson.wait_for()
    expect(stills).to_have_count(0, timeout=120_000)
    harness.settle(page)

    click_cell(page, 2, 3, "[data-step] svg.result")
    value = number(walkthrough.locator(".arithmetic .value").last.inner_text())
    assert value == pytest.approx(trace[STEP][0, 1, 2, 3].item(), abs=1e-3)
    assert len(harness.table(page, "[data-step] figure:has(svg.result)")) == 1 + len(trace.source_ids)

    step = walkthrough.locator("[data-step]")
    for key in ("d", "d", "a", "ArrowRight"):  # JupyterLab would delete the cell, and add one
        page.keyboard.press(key)
    expect(step).to_have_attribute("data-step", "encoder.0.self_attention.scaled", timeout=60_000)
    assert page.locator(".jp-Notebook .jp-Cell").count() == len(CELLS)
    for elsewhere in (walkthrough.locator(".jp-InputPrompt"), seen.locator(".shaded .patch").nth(5)):
        elsewhere.click()
        page.keyboard.press("ArrowRight")
        harness.settle(page)
        assert step.get_attribute("data-step") == "encoder.0.self_attention.scaled"

    torch.manual_seed(0)
    attention, x = torch.nn.TransformerEncoderLayer(8, 2, dropout=0).self_attn, torch.randn(7, 2, 8)
    weights = attention(x, x, x, average_attn_weights=False)[1][0, 1, 5, 1:].tolist()  # of the patch (1,1)
    assert number(seen.locator(".arithmetic .value").last.inner_text()) == pytest.approx(weights[5], abs=1e-3)
    over_the_picture = [float(cell) for row in harness.table(page, ".overlay figure")[1:] for cell in row[1:]]
    assert over_the_picture == pytest.approx(weights, abs=1e-5)

    expect(report).to_contain_text("mixes_batch")
    lesson.click()
    expect(report.locator(".row-of-stops [aria-current]")).to_have_text(
        phrase("course.stop_norm_sentences", "zh"), timeout=60_000
    )

    command(page, "docmanager:save")
    outputs = [each for cell in json.loads(file.read_text("utf-8"))["cells"] for each in cell["outputs"]]
    assert {each["output_type"] for each in outputs} == {"display_data"}
    assert "<script" not in str(outputs)
    assert file.stat().st_size < 100_000

    (tmp_path / "saved.ipynb").write_bytes(file.read_bytes())
    saved = new_tab((1366, 3000))
    saved.goto(f"{jupyterlab.url}/lab/workspaces/later/tree/saved.ipynb?token=test")
    pictures = saved.locator(".jp-OutputArea img:visible")
    expect(pictures).to_have_count(5, timeout=60_000)  # three matrices, the overlay, and the evidence
    assert pictures.evaluate_all("(images) => Promise.all(images.map((each) => each.decode()))")
    expect(saved.locator(".glass-still code")).to_contain_text('stop="norm_sentences"')
    assert saved.locator(".glass-notebook").count() == 0
