import math
import re

import numpy as np
import pytest

from tests.paper import calculated
from tests.screens import Screen
from tests.some_models import EVERY_KIND_OF_STEP, only
from tests.topics.test_walkthrough import text_of, values_of
from transformer.catalogue import ENTRIES
from transformer.embed import hosting
from transformer.embed.model_store import ServerModels
from transformer.running.run import Run
from transformer.topics.walkthrough.backward.rules import CELL_BY_CELL, PRODUCTS
from transformer.ui.operations import VIEWS

CROSS = "grad.decoder.2.cross_attention"


def on_paper(line):
    return calculated(text_of(line)), calculated(line["value"])


@pytest.fixture
def offered(any_model, monkeypatch):
    """The link of a run that can go backward, and its trace."""
    monkeypatch.setitem(hosting.OFFERED, any_model.name, any_model)
    text, target = ("the cat saw", " a dog") if any_model.config.decoder_layers else ("the [MASK] saw [MASK]", None)
    trace = ServerModels().trace(Run(any_model.name, text, target, backward=True))
    return {"model": any_model.name, "text": text, "target": target, "tour": "off", "head": 1}, trace


def test_every_operation_that_reads_numbers_has_a_rule():
    reads_none = {"given", "sinusoid", "padding_mask", "causal_mask", "running"}
    assert {kind for kind, _ in [*CELL_BY_CELL, *PRODUCTS]} == set(VIEWS) - reads_none
    gradient_steps = {*PRODUCTS.values(), *(lesson for lesson, *_ in CELL_BY_CELL.values())}
    assert {f"backward.{lesson}_{part}" for lesson in gradient_steps for part in ("title", "text")} <= set(ENTRIES)


@pytest.mark.parametrize(("lang", "notation"), [("en", "rows"), ("zh", "columns")])
@only(*EVERY_KIND_OF_STEP)
def test_every_gradient_shows_autograds_numbers_and_products_that_hold(offered, lang, notation):
    link, trace = offered
    route = Screen("learning", **link, code="on")["backward"]["route"]
    assert sorted(route[3:]) == sorted(name for name in trace if name.startswith("grad."))
    products = 0
    for name in (name for name in route if not re.search(r"\.[12]\.", name)):
        shown = Screen("learning", **link, step=name, lang=lang, notation=notation)["backward"]
        assert shown["step"] == name
        assert sum(box["on"] for stack in shown["diagram"] for box in stack["boxes"]) == 1
        items = shown["scene"]["panels"]
        for panel in (each for each in items if isinstance(each, dict) and each["name"]):
            index = list(panel["index"])
            for axis in (panel["rows"], panel["columns"]):
                if axis["dimension"] is not None:
                    index[axis["dimension"]] = axis["indices"][-1]
            assert values_of(panel)[-1, -1] == trace.tensor(panel["name"])[tuple(index)].item(), name
        if items[1:4:2] == ["×", "="]:
            left, right, result = map(values_of, items[::2])
            np.testing.assert_allclose(
                left @ right, result, rtol=1e-3, atol=1e-4 * abs(result).max() + 1e-7, err_msg=name
            )
            products += 1
        value = float(shown["scene"]["arithmetic"][0]["value"].replace("−", "-"))
        assert value == pytest.approx(trace[name][tuple(items[-1]["index"])].item(), rel=0.01, abs=1e-5), name
    assert products >= 8


def test_the_tour_runs_from_the_right_word_to_the_embeddings():
    screen, steps = Screen("learning"), []
    for _ in screen["backward"]["route"]:
        shown = screen["backward"]
        assert shown["attempt"]
        steps.append(shown["step"])
        screen = screen.then({"to": "backward", "do": "move", "by": 1})
    assert steps[:3] == ["probabilities", "loss", "grad.logits"]
    assert steps[-1] == "grad.embedding.weight"
    assert {f"{CROSS}.{role}" for role in "qkv"} | {"grad.decoder.layers.2.cross_attention.w_q.weight"} < set(steps)


def test_the_error_is_drawn_as_p_less_y(model):
    trace = model.run("我有一只猫。", "I have a dog.", backward=True)
    items = Screen("learning", target="I have a dog.", step="grad.logits")["backward"]["scene"]["panels"]
    p, y, result = map(values_of, items[::2])
    assert items[3] == f"÷ {len(trace.target_ids)} ="
    np.testing.assert_allclose((p - y) / len(trace.target_ids), result, atol=1e-6)
    assert [items[2]["columns"]["labels"][at] for at in y.argmax(axis=1)] == trace.transcript.answers.labels


def test_a_residual_hands_its_share_back_unchanged(model):
    trace = model.run("我有一只猫。", "I have got a cat.", backward=True)
    screen = Screen("learning", step="grad.decoder.2.self_attention.norm.output", cell="0,1,5")
    whole, around, through = screen["backward"]["scene"]["arithmetic"]
    assert (around["subject"], through["subject"]) == ("from X′", "from Q")
    words, operand, _ = around["pieces"]
    assert (words, operand["name"]) == ("(copied as it is: ", f"{CROSS}.residual")
    assert on_paper(around)[1] == pytest.approx(trace[f"{CROSS}.residual"][0, 1, 5].item(), rel=0.01)
    assert math.isclose(*on_paper(whole), rel_tol=0.01)


@pytest.mark.parametrize(("name", "cell"), [("pocket", (1, 2)), ("zh-en", (71, 9))])
def test_a_weight_leads_to_its_gradient_and_its_step(name, cell):
    weight = "encoder.layers.0.self_attention.w_q.weight"
    onward = Screen("walkthrough", model=name, target="I have a cat.", step=weight, cell=f"{cell[0]},{cell[1]}")[
        "walkthrough"
    ]["onward"]
    step = Screen(onward["page"], **onward["values"], rate=0.1)["backward"]["scene"]["arithmetic"][1]
    model = ServerModels().model(name)
    taught = model.after_step(model.run("我有一只猫。", "I have a cat.", backward=True), 0.1)
    before, after = (each.network.get_parameter(weight)[cell].item() for each in (model, taught))
    for value in on_paper(step):
        assert value == pytest.approx(after, abs=max(0.02 * abs(after - before), 1e-7))


def test_a_weights_gradient_goes_with_the_layer_and_a_forward_operand_has_a_way_back():
    screen = Screen("learning", step="grad.decoder.layers.2.feed_forward.w_1.bias").then(
        {"to": "backward", "do": "choose_head", "layer": 0}
    )
    assert screen["backward"]["step"] == "grad.decoder.layers.0.feed_forward.w_1.bias"
    for name, index in (("decoder.0.feed_forward.hidden", [0, 1, 2]), ("decoder.causal_mask", [0, 1, 0])):
        away = screen.then({"to": "backward", "do": "pick_cell", "name": name, "index": index})
        assert away["backward"]["step"] == name
        assert away.then({"to": "backward", "do": "go_back"}).link["step"] == screen.link["step"]


def test_the_tour_holds_with_any_part_switched_off(model):
    for off in ("decoder.2.cross_attention.residual,decoder.2.cross_attention.norm", ",".join(model.switches)):
        screen = Screen("learning", off=off)
        for seek in range(len(screen["backward"]["route"])):
            assert screen.then({"to": "backward", "do": "seek", "position": seek})["backward"]["scene"]["arithmetic"]


def test_the_chart_of_sizes_is_measured_with_and_without_residuals(model):
    screen = Screen("learning", part="residuals", why="size,15,1")
    with_them, without = (line["y"] for line in screen["gradient-sizes"]["figure"]["data"])
    whole = model.run("我有一只猫。", "I have got a cat.", backward=True)
    assert with_them[0] == pytest.approx(whole["grad.decoder.2.feed_forward.residual"].norm().item(), rel=1e-4)

    kept, edits = {}, {}
    for name in (name for name in whole if name.endswith("residual") and not name.startswith("grad")):
        edits[name.replace("residual", "output")] = lambda change: kept.update(change=change) or change
        edits[name] = lambda total: kept["change"]
    cut = model.run("我有一只猫。", "I have got a cat.", edits=edits)
    expected = -cut["probabilities"][0, range(len(cut.target_ids)), cut.transcript.following.ids].log().mean()
    assert f"to {expected:.2f}." in screen.words
    assert float(screen["working"]["lines"][0]["value"]) == pytest.approx(without[15], rel=0.01)
    assert without[15] != pytest.approx(with_them[15], rel=0.1)
