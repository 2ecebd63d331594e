import base64
import math
import re

import numpy as np
import pytest

from tests.screens import Screen, as_sent
from tests.some_models import EVERY_KIND_OF_STEP, only
from transformer.embed import hosting
from transformer.topics.walkthrough.protocol import ChooseHead, GoBack, Move
from transformer.topics.walkthrough.screen import screen
from transformer.topics.walkthrough.walk import Place, Walk
from transformer.trace.arithmetic import Constant, total
from transformer.trace.trace import Trace
from transformer.ui.digits import Writer
from transformer.ui.protocol import PickCell


def text_of(line):
    return "".join(piece if isinstance(piece, str) else piece["text"] for piece in as_sent(line)["pieces"])


def values_of(panel):
    return np.frombuffer(base64.b64decode(panel["values"]), np.float32).reshape(len(panel["rows"]["indices"]), -1)


def scene_at(model, trace, **place):
    return as_sent(screen(Walk(Place(**place), trace, model.config), model.vocabulary, "en").scene)


@pytest.mark.parametrize(("language", "columns"), [("en", False), ("zh", True)])
@only(*EVERY_KIND_OF_STEP)
def test_every_step_shows_the_traces_own_numbers(any_model, language, columns):
    trace = any_model.run("the cat saw")
    focus = {"head": 1, "token": 2, "key": 1, "feature": 3}
    walk = Walk(Place(touring=False, columns=columns, focus=focus), trace, any_model.config)
    for name in walk.names:
        data = as_sent(screen(walk, any_model.vocabulary, language))
        assert data["step"] == name
        assert sum(box["on"] for stack in data["diagram"] for box in stack["boxes"]) == 1
        for panel in (each for each in data["scene"]["panels"] if isinstance(each, dict)):
            index = list(panel["index"])
            for axis in (panel["rows"], panel["columns"]):
                if axis["dimension"] is not None:
                    index[axis["dimension"]] = axis["indices"][-1]
            assert values_of(panel)[-1, -1] == float(trace.tensor(panel["name"])[tuple(index)]), name
        walk.act(Move(1))


@pytest.mark.parametrize("columns", [False, True])
@pytest.mark.parametrize("step", ["q", "v", "scores", "heads", "output"])
@only("pocket", "t5", "qwen3")
def test_the_matrices_as_drawn_multiply_to_the_result(any_model, step, columns):
    trace = any_model.run("the cat saw")
    name = f"{next(iter(trace)).split('.')[0]}.0.self_attention.{step}"
    scene = scene_at(any_model, trace, step=name, columns=columns, focus={"head": 1})
    left, right, *bias, result = (values_of(each) for each in scene["panels"] if isinstance(each, dict))
    np.testing.assert_allclose(left @ right + sum(bias), result, atol=1e-3)


def test_the_notation_turns_the_formula_and_the_arithmetic(pocket):
    trace = pocket.run("我有一只猫。")
    scenes = [scene_at(pocket, trace, step="encoder.0.self_attention.scores", columns=each) for each in (False, True)]
    assert ["".join(text for text, _ in scene["formula"]) for scene in scenes] == ["A = Q Kᵀ", "A = Kᵀ Q"]
    assert [scene["arithmetic"][0]["subject"] for scene in scenes] == ["A[有, 我]", "A[我, 有]"]
    roles = [[each["role"] for each in scene["arithmetic"][0]["pieces"] if isinstance(each, dict)] for scene in scenes]
    assert roles == [list("qkqk"), list("kqkq")]


@only(*EVERY_KIND_OF_STEP)
def test_the_written_digits_can_be_checked_with_a_calculator(any_model):
    trace, checked = any_model.run("the cat"), 0
    functions = {name: getattr(math, name) for name in ("exp", "sin", "cos", "tanh", "erf", "sqrt")}
    for name in (name for name in trace if ".0." in name or name.endswith("positions")):
        why = trace.explain(name, [size // 2 for size in trace[name].shape])
        written = text_of(Writer(trace, "en", whole=True).line("", why.expression)).replace("copied as it is: ", "")
        if written and not re.search("else|table|∞", written):
            python = written.translate({ord(a): b for a, b in zip("×−²^", ["*", "-", "**2", "**"], strict=True)})
            for stage in re.sub(r"√([\d.]+)", r"√(\1)", python).replace("√", "sqrt").split(" = "):
                assert eval(stage, functions) == pytest.approx(why.value, rel=0.03, abs=0.06), (name, stage)
            checked += 1
    assert checked > 15


def test_a_long_sum_shows_its_largest_terms_and_the_rest():
    line = Writer(Trace({}), "en").line("s", total(Constant(each) for each in [1, -20, 3, 4, 5, 6, 7, 8, 9, 2]))
    assert (text_of(line), line.value) == ("−20 + 9 + 8 + 7 + 6 + … 5 more, together 15", "25")


def test_an_operand_is_followed_and_there_is_a_way_back(model, trace):
    walk = Walk(Place("encoder.1.self_attention.scores"), trace, model.config)
    walk.act(PickCell("encoder.1.self_attention.scores", [0, 2, 3, 4]))
    walk.act(PickCell("encoder.1.self_attention.k", [0, 2, 4, 7]))
    walk.act(PickCell("encoder.layers.1.self_attention.w_k.weight", [71, 9]))
    assert "trail ends" in screen(walk, model.vocabulary, "en").scene.title
    walk.act(GoBack())
    assert walk.cell == (0, 2, 4, 7)
    walk.act(GoBack())
    walk.act(ChooseHead(layer=2))
    walk.act(ChooseHead(head=0))
    assert (walk.place.step, walk.cell) == ("encoder.2.self_attention.scores", (0, 0, 3, 4))


@only("pocket", "bert", "gpt2")
def test_the_place_moves_into_range(model, any_model):
    place = Place("decoder.2.cross_attention.weights", written=9)
    long = Walk(place, model.run("猫" * 20, "cat " * 20), model.config)
    long.act(PickCell("decoder.2.self_attention.weights", [0, 3, 18, 17]))
    short = Walk(place, any_model.run("猫"), any_model.config)
    assert place.step.endswith("self_attention.weights")
    assert short.holds(place.step, short.cell)


def test_the_tour_runs_from_tokens_to_the_next_word(model, trace):
    route = Walk(Place(), trace, model.config).route()
    assert (route[0], route[-1], len(route)) == ("encoder.tokens", "next_word", 24)


@only(*EVERY_KIND_OF_STEP)
def test_every_weight_opens_at_a_step_that_reads_it(any_model, monkeypatch):
    monkeypatch.setitem(hosting.OFFERED, any_model.name, any_model)
    readers = any_model.run("cat").readers
    assert all(readers.values())
    for name in list(readers)[::7]:
        for origin in (None, readers[name][-1], "logits"):
            link = {"model": any_model.name, "text": "cat", "step": name, "from": origin, "code": "on"}
            shown = Screen("walkthrough", **link)["walkthrough"]
            assert (shown["step"], shown["back"]) == (name, origin if origin in readers[name] else readers[name][0])
