"""The picture of the whole model shows the trace's own numbers, for every kind of model."""

import base64
import json
import random

import pytest
import torch

from tests.screens import Screen
from tests.some_models import only
from transformer.embed import hosting

LONG = "我的朋友今天想去图书馆看书，他每天早上都喝两杯咖啡，然后去上班。"


def picture_of(screen):
    return screen["flow"]["picture"]


def boxes_of(picture):
    return {box["name"]: box for band in picture["bands"] for box in band["boxes"]}


def unpacked(packed, columns):
    return torch.frombuffer(bytearray(base64.b64decode(packed)), dtype=torch.float32).view(-1, columns)


def value_of(screen):
    return float(screen["flow"]["working"]["lines"][0]["value"].replace("−", "-").replace("∞", "inf"))


def assert_is_of(trace, picture):
    """Every strip, ribbon, map and probability."""
    lanes = {band["stack"]: range(band["first"], band["first"] + len(band["tokens"])) for band in picture["bands"]}
    for band in picture["bands"]:
        own = list(lanes[band["stack"]])
        for strips in (each for box in band["boxes"] for each in box["strips"]):
            whole = trace[strips["step"]][0] if strips["head"] is None else trace[strips["step"]][0, strips["head"]]
            rows = {"lanes": own, "source": list(lanes.get("encoder", [])), "shared": [0]}[strips["rows"]]
            if taken := strips["own_features"]:
                expected = whole[rows[: len(taken)], taken][:, None]
            else:
                expected = whole[rows][:, strips["features"]]
            assert torch.equal(unpacked(strips["values"], len(strips["features"])), expected), strips["step"]
        for attention in filter(None, (box["attention"] for box in band["boxes"])):
            keys = list(lanes["encoder"]) if attention["is_cross"] else own
            assert attention["step"].startswith(f"{band['stack']}.{band['layer']}.")
            for head in attention["heads"]:
                expected = trace[attention["step"]][0, head["head"]][own][:, keys]
                assert torch.equal(unpacked(head["values"], len(keys)).clamp(min=0), expected)
    for position, guess in zip(own, picture["guesses"], strict=False):
        assert guess["probabilities"] == trace["probabilities"][0, position, guess["tokens"]].tolist()
        assert guess["probabilities"][0] == trace["probabilities"][0, position].max()


@only("zh-en", "zh-en-batchnorm", "bert", "gpt2", "t5", "llama", "classifier")
def test_every_box_shows_the_trace_and_a_cell_of_it_opens_its_arithmetic(any_model, monkeypatch):
    monkeypatch.setitem(hosting.OFFERED, any_model.name, any_model)
    trace, closed = any_model.run("the cat saw"), Screen("flow", model=any_model.name, text="the cat saw")
    pick = random.Random(0)
    assert_is_of(trace, picture_of(closed))
    for name in boxes_of(picture_of(closed)):
        picture = picture_of(closed.then(open=name))
        assert picture["opened"] == name
        assert picture["caption"]
        assert_is_of(trace, picture)
        step = pick.choice(boxes_of(picture)[name]["strips"])["step"]
        cell = tuple(pick.randrange(size) for size in trace[step].shape)
        picked = closed.then(why=",".join(map(str, [step, *cell])))
        assert value_of(picked) == pytest.approx(trace[step][cell].item(), rel=2e-3, abs=2e-3), (step, cell)


@pytest.mark.parametrize(
    ("model", "kinds"),
    [
        ("zh-en", "input attention residual norm attention residual norm feed_forward residual norm output"),
        ("pocket-llama", "input norm attention residual norm feed_forward residual norm output"),
    ],
)
def test_the_boxes_stand_in_the_order_that_ran(model, kinds):
    decoder = picture_of(Screen("flow", model=model))["bands"][-1]
    assert [box["kind"] for box in decoder["boxes"]] == kinds.split()


def test_a_number_can_be_followed_from_a_probability_back_to_the_embedding():
    screen, visited = Screen("flow", why="probabilities,0,3,5"), []
    while True:
        block = screen["flow"]
        visited.append(block["picture"]["opened"])
        operands = [each for each in block["working"]["lines"][0]["pieces"] if "name" in each and type(each) is dict]
        steps = [each for each in operands if each["name"] not in block["learned"] and "mask" not in each["name"]]
        if visited[-1].endswith(".input"):
            break
        screen = screen.then(why=",".join(map(str, [steps[0]["name"], *steps[0]["index"]])))
        assert value_of(screen) == pytest.approx(float(steps[0]["text"].replace("−", "-")), abs=2e-3)
    assert visited[0] == "decoder.output"
    assert visited.count("decoder.feed_forward.residual") == 3


def test_a_masked_key_differs_from_a_small_weight():
    (head,) = boxes_of(picture_of(Screen("flow")))["decoder.self_attention"]["attention"]["heads"]
    assert torch.equal(unpacked(head["values"], 6).isneginf(), torch.ones(6, 6).triu(1).bool())


def test_the_wide_layer_shows_features_that_are_active_in_every_lane():
    _, activation, _ = boxes_of(picture_of(Screen("flow", open="encoder.feed_forward")))["encoder.feed_forward"][
        "strips"
    ]
    assert unpacked(activation["values"], len(activation["features"])).any(dim=1).all()
    assert activation["extent"] == "the 24 most active of 512"


def test_it_opens_on_the_parts_that_are_switched_off_and_marks_them():
    off = ["encoder.2.self_attention.residual", "encoder.2.feed_forward", "decoder.0.feed_forward.norm"]
    boxes = boxes_of(picture_of(Screen("flow", off=",".join([*off, "decoder.0.cross_attention.head2"]), head=2)))
    assert {name for name, box in boxes.items() if box["is_off"]} == {
        *("encoder.self_attention.residual", "encoder.feed_forward"),
        *("decoder.feed_forward.norm", "decoder.cross_attention"),
    }
    assert not unpacked(boxes["encoder.feed_forward"]["strips"][-1]["values"], 12).any()
    unmasked = picture_of(Screen("flow", off="causal_mask"))
    assert (boxes_of(unmasked)["decoder.self_attention"]["title"], unmasked["can_play"]) == ("Self-attention", False)


def test_a_long_text_shows_a_window_that_holds_the_picked_cell(model):
    trace = model.run(LONG)
    screen = Screen("flow", text=LONG, why="decoder.2.cross_attention.weights,0,3,15,30")
    encoder, decoder = picture_of(screen)["bands"]
    assert (len(encoder["tokens"]), encoder["total"], decoder["layer"]) == (14, len(trace.source_ids), 2)
    assert encoder["first"] <= 30 < encoder["first"] + 14
    assert decoder["first"] <= 15 < decoder["first"] + 14
    assert_is_of(trace, picture_of(screen))
    assert len(json.dumps(screen["flow"])) < 60_000
    assert picture_of(Screen("flow", text="猫", token="encoder,30"))["token"] == ["encoder", 1]


def test_a_wrong_link_gives_the_picture_and_a_note():
    screen = Screen("flow", open="nothing", why="nothing,1", token="x", head=99, encoder_layer=-4, decoder_from="a")
    assert len(screen.answer["notes"]) == 6
    assert (picture_of(screen)["opened"], picture_of(screen)["head"]) == ("", 3)
