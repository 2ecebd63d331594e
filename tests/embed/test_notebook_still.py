"""The static picture of a view. tests/browser/test_notebook.py has the live one."""

import base64
import re
from xml.etree import ElementTree

import pytest
import torch

import transformer
from transformer.embed.notebook_still import still
from transformer.embed.pages import PAGES
from transformer.embed.show_arguments import view_of


def texts_of(what, **link):
    """For each picture, all that is written in it."""
    markup, _ = still(view_of(what, link, None))
    assert "<script" not in markup
    drawings = map(base64.b64decode, re.findall(r'src="data:image/svg\+xml;base64,([^"]*)"', markup))
    return [list(ElementTree.fromstring(each).itertext()) for each in drawings]


def test_every_page_has_a_picture_and_leaves_the_notebooks_seed_alone():
    state = torch.get_rng_state()
    for page in PAGES:
        assert texts_of(page, lang="zh-CN"), page
    assert torch.get_rng_state().equal(state)


def test_a_picture_holds_the_traces_own_numbers(model):
    trace = model.run("我有<script>。", edits={"encoder.positions": torch.zeros_like})
    *_, shown = texts_of(trace, step=(step := "encoder.0.self_attention.weights"), head=2, tour=False)
    assert " ".join(f"{each:.2f}" for each in trace[step][0, 2].flatten()) in " ".join(shown)


def test_a_plain_script_is_told_where_views_work():
    with pytest.raises(transformer.InputError, match="needs a notebook"):
        transformer.show()
