"""Rules that hold for the tree as a whole."""

import ast
import re
import tomllib
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from string import Formatter

import pytest

from transformer.catalogue import ENTRIES, FILES, LANGUAGES

PACKAGE = Path(__file__).parents[1] / "transformer"
SOURCES = [path for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE or not path.name.startswith("__")]
SCRIPTS = [path for path in PACKAGE.rglob("*.js") if path.name != "glass.bundle.js"]

# Each may import those before it.
LAYERS = [
    "folders", "catalogue", "errors", "text", "trace", "model", "running", "checkpoints", "training", "own_code",
    "analysis", "ui", "topics", "course", "export", "embed", "cli",
]  # fmt: skip


def names_imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@cache
def files_imported_by(path):
    """Of our own, whether it is Python or a script."""
    if path.suffix == ".js":
        return {(path.parent / each).resolve() for each in re.findall(r'from "(\..*\.js)"', path.read_text("utf-8"))}
    modules = [PACKAGE.parent.joinpath(*name.split(".")) for name in names_imported_by(path)]
    return {
        file
        for each in modules
        for file in (each.with_suffix(".py"), each.parent.with_suffix(".py"))
        if file in SOURCES
    }


def folders_of(path):
    return path.relative_to(PACKAGE).with_suffix("").parts


def test_imports_run_downwards_and_no_topic_imports_another():
    for path in SOURCES + SCRIPTS:
        for imported in files_imported_by(path):
            own, other = folders_of(path), folders_of(imported)
            assert LAYERS.index(other[0]) <= LAYERS.index(own[0]), (path, imported)
            assert not own[0] == other[0] == "topics" or own[1] == other[1], (path, imported)


def test_no_imports_run_in_a_circle():
    TopologicalSorter({path: files_imported_by(path) for path in SOURCES + SCRIPTS}).prepare()


def test_a_computation_imports_no_view():
    computations = [path for path in SOURCES if path.stem.endswith("_math")]
    assert computations
    for path in computations:
        for imported in files_imported_by(path):
            assert imported in computations or LAYERS.index(folders_of(imported)[0]) < LAYERS.index("ui"), path


def test_only_the_carrier_knows_streamlit_and_only_tests_know_transformers():
    for path in SOURCES:
        packages = {name.split(".")[0] for name in names_imported_by(path)}
        assert not packages & {"transformers", "peft"}, path
        assert "streamlit" not in packages or folders_of(path)[0] in ("embed", "cli"), path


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
