import pytest
import torch

from tests.screens import Screen
from tests.views.test_walkthrough import values_of
from transformer.ui import hosting


def shown_value(screen):
    return float(screen["walkthrough"]["scene"]["arithmetic"][-1]["value"].replace("−", "-"))


def test_every_picture_of_token_vectors_has_a_reading_that_adds_up(any_model, monkeypatch):
    monkeypatch.setitem(hosting.OFFERED, any_model.name, any_model)
    trace = any_model.run("the cat saw", " a dog" if any_model.config.decoder_layers else None)
    link = {
        "model": any_model.name,
        "text": "the cat saw",
        "target": " a dog" if any_model.config.decoder_layers else None,
    }
    names = [name for name in trace if trace.axes(name)[-1] == "feature" and trace[name].shape[-2] > 1]
    for name in (name for name in names if not trace.address(name).layer):
        screen = Screen("walkthrough", **link, step=name)
        entry = screen["walkthrough"]["scene"]["reading"]["entries"][0]
        assert shown_value(screen.then({"to": "walkthrough"} | entry["action"])) == pytest.approx(
            entry["value"], abs=2e-3
        )


def test_the_readings_are_those_of_their_step(model, trace):
    def first(step, position):
        return Screen("walkthrough", step=step, cell=f"0,{position},0")["walkthrough"]["scene"]["reading"]["entries"][0]

    table = model.network.embedding.weight
    nearest = torch.cosine_similarity(table, table[trace.source_ids[4], None]).topk(2).indices[1]
    assert first("encoder.embedding", 4)["label"] == model.vocabulary.label(int(nearest), trace.source_ids)
    vectors = trace["encoder.output"][0]
    alike = torch.cosine_similarity(vectors, vectors[4, None]).topk(2).values[1]
    assert first("encoder.output", 4)["value"] == pytest.approx(alike.item(), abs=1e-5)
    guess = first("decoder.output", 3)
    assert (guess["label"], guess["value"]) == ("cat", pytest.approx(trace["probabilities"][0, 3].max().item()))


def test_the_tour_opens_on_heads_that_show_the_point_and_offers_one_that_stares(trace):
    screen, scenes = Screen("walkthrough"), {}
    for _ in range(len(screen["walkthrough"]["route"]) - 1):
        screen = screen.then({"to": "walkthrough", "move": 1})
        scenes[screen.link["step"]] = screen
    weights = next(each for step, each in scenes.items() if step.endswith("self_attention.weights"))
    assert values_of(weights["walkthrough"]["scene"]["panels"][-1])[:, -1].mean() < 0.5
    finale = screen.then({"to": "walkthrough", "written": 3})["walkthrough"]["scene"]
    assert values_of(finale["panels"][1])[3, 4] > 0.6  # "cat" from 猫

    offers = [each["walkthrough"]["scene"].get("reading", {"entries": []})["entries"][-1:] for each in scenes.values()]
    screen, offer = next(
        (each, offer[0])
        for each, offer in zip(scenes.values(), offers, strict=True)
        if offer and "head" in offer[0]["action"]
    )
    scene = screen.then({"to": "walkthrough"} | offer["action"])["walkthrough"]["scene"]
    assert f"{values_of(scene['panels'][-1])[:, -1].mean():.2f} of its weight on </s>" in scene["reading"]["text"]


def test_a_link_that_names_a_head_keeps_it():
    for head in range(4):
        assert Screen("walkthrough", step="next_word", layer=0, head=head)["walkthrough"]["head"] == head


def test_the_map_states_the_variance_that_it_keeps(model):
    screen = Screen("meaning", part="map", look_up=" 红 ")
    series = screen["word-map"]["figure"]["data"]
    tokens = [int(sets["token"]) for each in series for sets in each["customdata"]]
    points = torch.tensor([[x, y] for each in series for x, y in zip(each["x"], each["y"], strict=True)])
    units = torch.nn.functional.normalize(model.network.embedding.weight[tokens], dim=1)
    variances = torch.linalg.eigvalsh(units.T.cov())
    assert points.var(dim=0).tolist() == pytest.approx(variances[[-1, -2]].tolist(), rel=1e-3)
    assert f"{variances[-2:].sum() / variances.sum():.0%} of their variance" in screen.words
    assert {"红", "猫", "cat"} <= set(series[1]["hovertext"])
    assert {bar["label"] for bar in screen["neighbours"]["bars"]} & set("白黑绿蓝黄")
    assert "no one token" in screen.then(look_up="antidisestablishment").words


def test_a_word_starts_alike_and_drifts_apart():
    cosines = Screen("meaning", part="context")["apart"]["figure"]["data"][0]["y"]
    assert cosines[0] == pytest.approx(1, abs=1e-5)
    assert cosines[-1] < 0.9 < cosines[1]
    assert "in common" in Screen("meaning", part="context", first="猫", second="狗").words


def test_a_patch_opens_in_the_walkthrough_and_can_be_undone():
    screen = Screen("meaning", part="patch", why="encoder,6,4").finished()
    assert screen.outputs == ["I have a cat.", "I have a dog."]
    there = screen.followed()
    assert (there.outputs[0], there.link["step"]) == ("I have a dog.", "encoder.input")
    assert "borrowed from “我有一只狗。”" in there.words
    assert there.then(patch=None).outputs[0] == "I have a cat."
    for wrong in ({"patch": "encoder.input,99"}, {"patch": "logits,0"}, {"donor": " "}):
        assert there.then(**wrong).problems
        assert there.then(**wrong).outputs[0] == "I have a cat."
    assert "same number of tokens" in screen.then(other="狗").problems[0]


def test_experiments_open_on_an_effect_or_say_that_there_is_none():
    baseline, edited = Screen("what_if").outputs[1:]
    assert baseline != edited
    assert "stays the same" in Screen("what_if", switches="encoder.0.self_attention.head0").words
    (table,) = Screen("positions", part="order", text="Tom loves Mary.").all("table")
    (_, one, blind), (_, other, also_blind) = table["rows"]
    assert one != other
    assert blind == also_blind
    assert len(set(Screen("decoding", part="by_hand").outputs)) == 2
