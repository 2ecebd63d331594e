"""The manual's code runs, and its links lead somewhere."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


@pytest.mark.parametrize("page", ["README.md", "README.zh.md", "docs/python.md", "docs/attention-view.md"])
def test_code_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert examples
    exec("\n".join(examples), {})


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_files(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.slow
def test_the_notebook_for_a_hosted_jupyter_opens_the_course():
    notebook = nbformat.read(ROOT / "examples" / "course.ipynb", 4)
    notebook.cells = [cell for cell in notebook.cells if "%pip" not in cell.source]
    widget = NotebookClient(notebook, timeout=300).execute().cells[-1].outputs[-1]
    assert "application/vnd.jupyter.widget-view+json" in widget.data


@pytest.mark.slow
def test_the_notebook_runs_and_shows_the_view():
    notebook = NotebookClient(nbformat.read(ROOT / "examples" / "quickstart.ipynb", 4), timeout=300).execute()
    assert notebook.cells[1].outputs[-1].data["text/html"].startswith("<iframe")
