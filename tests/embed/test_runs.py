"""A run is plain data: it fits in a link, and every page shows the same one."""

import pytest
import torch

import transformer
from benchmarks.visitor import foreign, token_labels
from tests.screens import Screen
from transformer.running.decoding import Sampling
from transformer.running.run import Run
from transformer.running.switches import without
from transformer.topics.norms import race_math
from transformer.ui.run_params import read_run, run_values
from transformer.ui.url_state import UrlState

CAT = "我有一只猫。"


@pytest.mark.parametrize(
    "run",
    [
        Run("zh-en", "a, b & c"),
        Run("zh-en", CAT, "A cat.", off=("scaling", "encoder.0.feed_forward", "decoder.1.cross_attention.head2")),
        Run("zh-en", CAT, picks=(5, 700), sampling=Sampling(1.3, 7, 0.85, 4_000_000_001)),
        Run("zh-en", CAT, beams=4),
    ],
)
def test_a_run_comes_back_from_its_link(model, run):
    params = UrlState(run_values(run))
    assert (read_run(params, "zh-en", model), params.mistakes) == (run, [])


def test_a_run_equals_the_python_interface(model):
    assert Run("zh-en", CAT, sampling=Sampling(2, 9, 1, 3)).trace(model) == model.run(
        CAT, temperature=2, top_k=9, seed=3
    )
    assert Run("zh-en", CAT, beams=3).trace(model) == model.run(CAT, beams=3)
    zeroed = dict.fromkeys(["encoder.positions", "decoder.positions"], torch.zeros_like)
    assert Run("zh-en", CAT, off=("positions",)).trace(model) == model.run(CAT, edits=zeroed)


@pytest.mark.parametrize("name", ["zh-en", "zh-en-batchnorm"])
@pytest.mark.parametrize("target", [None, "Cat."])
@pytest.mark.parametrize("off", ["", "positions", "causal_mask", "decoder.0.self_attention.residual"])
def test_what_if_writes_what_an_edited_run_writes(name, target, off):
    model, text = transformer.load(name), "我的朋友今天想去图书馆看书，但是他没有时间。"
    screen = Screen("what_if", model=name, text=text, target=target, switches=off)
    edits = dict(without(model.switches, [off]))  # a plain dict, so each token is computed whole
    assert screen.outputs[1:] == [model.translate(text), model.run(text, edits=edits).output or "(an empty output)"]


def test_each_experiment_leads_to_the_run_that_it_shows():
    for part, link in [
        ("sampling", {"sample_seed": 3, "sample_temperature": 3}),
        ("beam", {"text": "他们很早就起床了吗"}),
    ]:
        screen = Screen("decoding", part=part, **link)
        assert screen.followed().outputs[0] == screen.outputs[-1]
    picked = Screen("decoding")
    picked = picked.then(**picked["candidates"]["bars"][3]["sets"])
    assert picked.followed().outputs[0] == picked.outputs[-1] != picked.outputs[0]
    assert "detour" not in picked.then(text="我有两只狗。").link, "picks belong to their sentence"


def test_what_if_leads_to_the_map_that_it_shows():
    screen = Screen("what_if", switches="decoder.0.self_attention.residual", compared="decoder.1.cross_attention.head2")
    shown = screen.followed()["walkthrough"]["scene"]["panels"][-1]
    assert shown["values"] == screen["what-if-attention"]["panels"][1]["values"]
    carried = screen.followed(1)
    assert (carried.page, carried.outputs[0]) == ("attention", screen.outputs[-1])
    assert Screen("what_if", **carried.link).link["switches"] == "decoder.0.self_attention.residual"


def test_a_race_goes_on_only_when_asked_and_any_server_can_redo_it():
    started = Screen("norms", race=50, race_seed=77, race_batch=2)
    assert started.then().link["_raced"] == "0"
    with race_math.SLOTS.held(), race_math.SLOTS.held():
        assert "busy" in started.then({"do": "nudge", "to": "race"}).words
    finished, afresh = started.finished(), race_math.Race(race_math.Settings(2, 0.003, 77))
    afresh.go_on()
    afresh.go_on()
    assert finished["race-loss"]["figure"]["data"][0]["y"] == pytest.approx([each.loss for each in afresh.points[::2]])
    assert "After 50 steps at batch size 2" in finished.words


@pytest.mark.parametrize("place", ["encoder.0.self_attention.q", "decoder.1.feed_forward.norm.mean", "next_word", None])
def test_the_load_benchmark_sees_another_visitors_tokens(model, place):
    answer = Screen("walkthrough" if place else "attention", text="I have 101 cats.", step=place, written=5).answer
    own, others = (
        {(text, tuple(each)) for each in token_labels(answer)} for text in ("I have 101 cats.", "I have 202 cats.")
    )
    assert (foreign(own, model), bool(foreign(others, model))) == ([], True)
