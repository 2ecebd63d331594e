"""Rules that hold for the tree as a whole."""

import ast
import json
import re
import tomllib
from pathlib import Path
from string import Formatter

import pytest

from transformer.catalogue import ENTRIES, FILES, LANGUAGES
from transformer.views import assets
from transformer.views.run_link import FIELDS

PACKAGE = Path(__file__).parents[1] / "transformer"
SOURCES = [path for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE or not path.name.startswith("__")]

# Each may import those before it.
LAYERS = [
    "catalogue", "errors", "text", "trace", "model", "running", "checkpoints", "training", "own_code",
    "labs", "views", "ui", "cli",
]  # fmt: skip


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_run_one_way():
    for path in SOURCES:
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for package, *inside in imports_of(path):
            assert package != "transformers", path
            assert package != "streamlit" or own in ("ui", "cli"), path
            if package == "transformer":
                assert LAYERS.index(inside[0] if inside else "checkpoints") <= LAYERS.index(own), path


def test_the_browser_and_the_server_agree_on_what_a_run_is():
    listed = re.search(r"RUN_FIELDS = (\[.*\])", assets.TEXTS["address.js"])[1]
    assert tuple(json.loads(listed)) == FIELDS


def test_every_typed_module_is_checked():
    checked = {Path(each).name for each in json.loads((PACKAGE.parent / "tsconfig.json").read_text())["files"]}
    assert {name for name, source in assets.TEXTS.items() if "// @ts-check" in source} == checked - {"types.d.ts"}


def test_every_string_is_in_both_languages_with_the_same_blanks():
    for key, entry in ENTRIES.items():
        assert set(entry) == set(LANGUAGES), key
        english, chinese = ({field[1] for field in Formatter().parse(text)} - {None} for text in entry.values())
        assert english == chinese, key
        assert len(entry["en"].split()) < 5 or re.search("[\u4e00-\u9fff]", entry["zh"]), key


def test_no_string_is_given_twice():
    assert sum(len(tomllib.loads(path.read_text("utf-8"))) for path in FILES) == len(ENTRIES)


@pytest.mark.parametrize(
    ("files", "pattern", "prefix"),
    [
        ("*.py", r'InputError\(\s*"(\w+)"', "errors."),
        ("*.py", r'(?:say|phrase)\(\s*"(\w+\.\w+)"', ""),
        ("*.js", r'say\("(\w+)"', "browser."),
    ],
)
def test_every_key_in_the_code_is_in_the_catalogue(files, pattern, prefix):
    keys = {prefix + key for path in PACKAGE.rglob(files) for key in re.findall(pattern, path.read_text("utf-8"))}
    assert keys
    assert not keys - set(ENTRIES)
