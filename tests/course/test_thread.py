"""The course follows one token, one layer and one head, and a stop agrees with those before it."""

import base64
import re
import tomllib

import pytest
import torch

from benchmarks.harness import ROOT
from tests.screens import Screen
from transformer.course.ending import NOTEBOOKS
from transformer.course.path import CHAPTERS
from transformer.topics.walkthrough.protocol import ChooseHead
from transformer.topics.walkthrough.walk import TOUR
from transformer.ui.protocol import PickCell

REPEATING = "My grandmother bought strawberries yesterday."  # 我奶奶…


def result_of(screen):
    return screen["walkthrough"]["scene"]["panels"][-1]


def line_of(screen):
    return screen["walkthrough"]["scene"]["arithmetic"][0]


def values_of(panel):
    values = torch.frombuffer(bytearray(base64.b64decode(panel["values"])), dtype=torch.float32)
    return values.view(len(panel["rows"]["indices"]), -1)


def test_a_chosen_token_layer_and_head_are_kept_through_the_encoder():
    screen = Screen("course", ChooseHead(layer=2, head=3, to="walkthrough"), stop="k")
    screen = screen.then(PickCell(screen.link["step"], [0, 3, 4, 0], to="walkthrough"))
    stops = [stop for chapter in ("attention", "heads", "positions", "encoder") for stop in CHAPTERS[chapter]]
    lines = {}
    for stop in filter(TOUR.__contains__, stops):
        screen = screen.opened("course", stop=stop)
        lines[stop] = line_of(screen)
        assert re.search(r"\[\W*猫", lines[stop]["subject"]), stop
        assert screen.link["step"].startswith("encoder.input" if stop == "input" else "encoder.2."), stop
        assert screen.link["head"] == "3"
    added = [piece for piece in lines["residual"]["pieces"] if isinstance(piece, dict) and "name" in piece]
    assert (added[-1]["name"], added[-1]["index"]) == ("encoder.2.self_attention.output", [0, 4, 0])
    assert [screen.opened("course", stop="maps").link[each] for each in ("layer", "head", "token")] == ["2", "3", "4"]
    assert result_of(screen.opened("course", stop="q", text="猫"))["index"] == [0, 3, 1, 0]


@pytest.mark.parametrize("followed", ["x", "-4,99,1e9,,7", ",".join("1" * 50)])
def test_a_wrong_choice_is_brought_into_range(followed):
    for stop in ("q", "cross_weights"):
        assert Screen("course", stop=stop, _followed=followed).all("walkthrough")


@pytest.mark.parametrize("text", [None, REPEATING])
def test_cross_attention_has_the_first_screens_weights_under_the_same_names(text):
    first, screen = Screen("course", text=text)["whole"], Screen("course", stop="cross_weights", text=text)
    panel = result_of(screen)
    read, following = zip(*(label.split(" → ") for label in panel["rows"]["labels"]), strict=True)
    assert (panel["values"], list(following)) == (first["weights"], first["queries"])
    assert read[1:] == following[:-1], "a repeated token has one number"
    assert float(line_of(screen)["value"]) > 0.8


def test_a_box_of_the_diagram_leads_to_a_stop_that_shows_its_kind():
    block = Screen("course", stop="embedding")["walkthrough"]
    boxes = {box["steps"][0]: box["kind"] for column in block["diagram"] for box in column["boxes"]}
    assert set(block["taught_at"]) == set(boxes)
    for step, kind in boxes.items():
        if kind not in ("masks", "output", "logits", "probabilities"):  # these have no stop of the tour
            there = Screen("course", **block["taught_at"][step]["values"])["walkthrough"]
            assert [box["kind"] for column in there["diagram"] for box in column["boxes"] if box["on"]] == [kind]


def test_the_activation_is_shown_where_each_token_has_its_largest_feature(model):
    screen = Screen("course", stop="activation")
    panel, step = result_of(screen), screen.link["step"]
    whole = model.run("我有一只猫。")[step][0]
    assert values_of(panel).equal(whole[:, panel["columns"]["indices"]])
    assert values_of(panel).amax(dim=1).equal(whole.amax(dim=1))
    resting = int((whole.amax(dim=0) == 0).nonzero()[0])
    assert resting in result_of(screen.then(PickCell(step, [0, 0, resting], to="walkthrough")))["columns"]["indices"]


def test_the_beam_opens_on_a_sentence_that_it_changes():
    screen = Screen("course", stop="beam")
    greedy, best = screen.outputs[-2:]
    assert greedy != best
    assert screen.then(beam_on="own").outputs[-2:] == ["I have a cat."] * 2
    assert Screen("course", stop="beam", text=REPEATING).all("tabs")[1:] == []


def test_only_an_examples_target_is_said_to_come_with_it():
    said = [
        "comes with this example" in Screen("course", stop="forcing", **link).words
        for link in ({}, {"target": "I own a cat."}, {"text": "你好。"})
    ]
    assert said == [True, False, False]


def test_the_notebooks_travel_in_the_wheel():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["hatch"]["build"]
    for name in NOTEBOOKS.values():
        assert build["targets"]["wheel"]["force-include"][f"examples/{name}"] == f"transformer/webapp/examples/{name}"
