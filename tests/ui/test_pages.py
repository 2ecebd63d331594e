"""Every part of every page, with every kind of model and the inputs that break tools like this one."""

import sys
from pathlib import Path

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

import transformer
from tests.sentences import AWKWARD, TOO_LONG
from transformer import InputError, run
from transformer.ui import canvas, hosting, memory, model_picker

ROOT = Path(__file__).parents[2]
PARTS = {
    "walkthrough": [None],
    "attention": [None],
    "norms": [None],
    "why_attention": ["reach", "waiting", "root_d"],
    "positions": ["code", "added", "distance", "order"],
    "decoding": ["by_hand", "sampling", "beam", "forcing", "masks"],
    "what_if": ["switch_off", "rank_heads"],
}
EVERY_PART = [(page, part) for page, parts in PARTS.items() for part in parts]


@pytest.fixture
def open_page(monkeypatch):
    """Runs app.py on one page. `views` collects what would go to the browser, and `words` is the page's text."""
    navigation, show, wanted = st.navigation, canvas.show, {}
    monkeypatch.setattr(st, "navigation", lambda pages, **options: navigation(reorder(pages), **options))
    monkeypatch.setattr(canvas, "show", lambda view, key, data: (wanted["views"].append(data), show(view, key, data)))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # AppTest replaces it

    def reorder(pages):
        for name, page in zip(PARTS, pages, strict=True):
            page._default = name == wanted["page"]
        return pages

    def run_page(page, part=None, **link):
        app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        app.query_params.update(link | ({"part": part} if part else {}))
        app.views = []
        wanted.update(page=page, views=app.views)
        assert not app.run().exception
        app.words = " ".join(each.proto.body for each in app.get("html"))
        return app

    return run_page


@pytest.mark.parametrize(("page", "part"), EVERY_PART)
def test_each_part_shows_a_picture_or_says_why_not(open_page, any_model, monkeypatch, page, part):
    monkeypatch.setitem(hosting.OFFERED, any_model.name, any_model)
    for text, language in [(AWKWARD["one character"], "en"), ("the cat the <b>x</b> 饕🙂 10", "zh")]:
        app = open_page(page, part, model=any_model.name, text=text, lang=language)
        assert "<b>x</b>" not in app.words
        if not app.views and part != "rank_heads":
            assert any_model.family != "glass"
            assert app.words.count(any_model.name) == 1, "a part that does not apply says so"


@pytest.mark.parametrize("page", PARTS)
@pytest.mark.parametrize(
    ("text", "cause"),
    [(" ", "Type a sentence"), (TOO_LONG["600 words"], "limit for zh-en is 256")],
    ids=["empty", "long"],
)
def test_bad_text_is_kept_and_explained(open_page, page, text, cause):
    app = open_page(page, text=text)
    assert cause in app.words
    assert app.text_input(key="text").value == text


@pytest.mark.parametrize(("page", "part"), EVERY_PART)
def test_128_tokens_work(open_page, page, part):
    app = open_page(page, part, text="我有一只猫。" * 21 + "猫")
    assert 'role="alert"' not in app.words
    assert app.views or "Remove each of the 36 heads in turn" in [each.label for each in app.button]


def test_changing_a_view_never_reruns_the_model(open_page, monkeypatch):
    passes = []
    record = run.record
    monkeypatch.setattr(run, "record", lambda *arguments: passes.append(1) or record(*arguments))
    for page, link in [
        ("attention", {"head": "1"}),
        ("attention", {"head": "2", "lang": "zh"}),
        ("walkthrough", {"step": "logits"}),
    ]:
        open_page(page, text="我有三只狗。", **link)
    assert len(passes) == 1


def test_beyond_loopback_only_the_hosts_models_are_offered(open_page, family_folders, monkeypatch):
    assert "Other…" in [button.label for button in open_page("walkthrough").button]
    get_option = st.get_option
    monkeypatch.setattr(st, "get_option", lambda name: "0.0.0.0" if name == "server.address" else get_option(name))
    assert "Other…" not in [button.label for button in open_page("walkthrough").button]
    with pytest.raises(InputError, match="only the models that its host named"):
        model_picker.choose(str(family_folders["bert"]))


def test_the_cache_of_results_is_bounded():
    results = memory.Results(max_bytes=100, max_count=3)
    for key, size in zip("abcde", (60, 30, 30, 500, 1), strict=True):
        results.get(key, lambda size=size: "x" * size)
    assert list(results.entries) == ["c", "d", "e"]
    assert results.get("f", lambda: "d" in results.entries, may_be_large=True) is False


def test_the_cache_of_models_is_bounded(family_folders):
    models = [memory.model_named(str(folder)) for folder in list(family_folders.values())[:2]]
    memory.remembered(transformer.Model.run, models[0], "cat")
    memory.model_named(str(family_folders["llama"]))
    assert memory.model_named(models[1].name) is models[1]
    assert not any(key[0] is models[0] for key in memory.RESULTS.entries)
    assert memory.model_named(models[0].name) is not models[0]
