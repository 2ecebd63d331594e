import pytest
import torch

from tests.screens import Screen
from tests.some_models import only
from tests.topics.test_walkthrough import values_of
from transformer.embed import hosting
from transformer.running import attribution


def shown_value(screen):
    return float(screen["walkthrough"]["scene"]["arithmetic"][-1]["value"].replace("−", "-"))


@only("pocket", "bert", "qwen3")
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
        assert shown_value(screen.then(entry["action"] | {"to": "walkthrough"})) == pytest.approx(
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
        screen = screen.then({"to": "walkthrough", "do": "move", "by": 1})
        scenes[screen.link["step"]] = screen
    weights = next(each for step, each in scenes.items() if step.endswith("self_attention.weights"))
    assert values_of(weights["walkthrough"]["scene"]["panels"][-1])[:, -1].mean() < 0.5
    finale = screen.then({"to": "walkthrough", "do": "choose_written", "position": 3})["walkthrough"]["scene"]
    assert values_of(finale["panels"][1])[3, 4] > 0.6  # "cat" from 猫

    offers = [(each["walkthrough"]["scene"]["reading"] or {"entries": []})["entries"][-1:] for each in scenes.values()]
    screen, offer = next(
        (each, offer[0])
        for each, offer in zip(scenes.values(), offers, strict=True)
        if offer and "head" in offer[0]["action"]
    )
    scene = screen.then(offer["action"] | {"to": "walkthrough"})["walkthrough"]["scene"]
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


def number(line):
    return float(line["value"].replace("−", "-"))


def bars(screen, key):
    return {bar["label"]: bar["values"][0] for bar in screen[key]["bars"]}


def test_the_lens_follows_the_word_that_is_picked_even_if_the_model_would_not_write_it(model):
    screen = Screen("meaning", part="lens", target="I own a cat.", climb=1)
    forced = model.run("我有一只猫。", "I own a cat.")
    assert screen["climb-bars"]["title"] == "The probability of “own”"
    assert screen["climb-bars"]["bars"][0]["values"][0] == pytest.approx(
        forced["probabilities"][0, 1, forced.target_ids[2]].item(), rel=1e-3
    )
    assert "“own” is not the model's own choice" in screen.words
    assert "likeliest token is “have”" in screen.words
    assert "“cat” is the likeliest token from" in screen.then(climb=3).words


@pytest.mark.parametrize(("typed", "label"), [("。", "。"), (".", "."), ("CAT", "cat"), ("7", "7")])
def test_what_is_one_token_is_looked_up_as_one(typed, label):
    screen = Screen("meaning", part="map", look_up=typed)
    assert "no one token" not in screen.words
    assert screen["neighbours"]["title"] == f"Nearest to {label}"


def test_a_new_sentence_drops_the_chosen_answers():
    screen = Screen("meaning", part="why", answer="dog", against="cat").then(text="他是老师。")
    assert (screen["answer"]["value"], screen["against"]["value"]) == ("", "")


def test_a_picked_cosine_is_in_the_address():
    screen = Screen("meaning", part="map")
    picked = screen.then(**screen["neighbours"]["bars"][2]["sets"])
    elsewhere = Screen("meaning", **{name: value for name, value in picked.link.items() if name[0] != "_"})
    assert number(elsewhere["working"]["lines"][0]) == pytest.approx(
        screen["neighbours"]["bars"][2]["values"][0], abs=1e-3
    )


@pytest.mark.parametrize("link", [{"model": "pocket"}, {"snapshot": 0}])
def test_nothing_is_put_down_to_training_before_there_was_any(link):
    for part in ("map", "context"):
        assert "has read no corpus" in Screen("meaning", part=part, **link).words
        assert "has read no corpus" not in Screen("meaning", part=part).words


@only("gpt2")
def test_no_drift_is_claimed_where_a_word_sees_the_same_in_both(any_model, monkeypatch):
    monkeypatch.setitem(hosting.OFFERED, any_model.name, any_model)
    screen = Screen("meaning", part="context", model=any_model.name, first="a1", second="a2")
    assert screen["apart"]["figure"]["data"][0]["y"][-1] == pytest.approx(1, abs=1e-4)
    assert "sees only what comes before" in screen.words
    assert "stay equal" in Screen("meaning", part="context", model="zh-en", first="猫", second=" 猫").words


def test_a_chosen_word_is_explained_against_another(model):
    screen = Screen("meaning", part="why", answer=" dog ", against="cat", why="share,4")
    parts = model.attribute("我有一只猫。", "I have a dog.", against="cat")[3]
    assert list(bars(screen, "share-bars").values()) == pytest.approx((parts / parts.abs().sum()).tolist(), abs=1e-4)
    assert number(screen["working"]["lines"][0]) == pytest.approx(parts[4].item(), rel=1e-3)
    assert "“猫” speaks most" not in screen.words
    assert "“猫” speaks most for “cat” rather than “dog”" in screen.then(answer=None, against="dog").words
    assert "No token of the input speaks" in Screen("meaning", part="why", explained=5).words  # the end token
    for wrong, cause in (("dog", "same token"), ("a cat", "one token")):
        refused = screen.then(against=wrong)
        assert cause in refused.problems[0]
        assert refused["against"]["value"] == wrong


def test_no_winner_is_named_without_convergence(monkeypatch):
    monkeypatch.setattr(attribution, "FIRST_POINTS", 2)
    monkeypatch.setattr(attribution, "MAX_POINTS", 2)
    screen = Screen("meaning", part="why", text="她有一只猫。", against="horse")
    assert "no token is named" in screen.words
    assert "most" not in screen.words


@only("classifier")
def test_labels_are_chosen_from_menus(any_model, monkeypatch):
    monkeypatch.setitem(hosting.OFFERED, any_model.name, any_model)
    screen = Screen("meaning", part="why", model=any_model.name, text="the cat saw")
    _, first, second, *_ = (option for option, _ in screen["answer"]["options"])
    one, other = (bars(screen.then(answer=a, against=b), "share-bars") for a, b in ((first, second), (second, first)))
    assert list(one.values()) == pytest.approx([-share for share in other.values()], abs=1e-4)
    assert any(one.values())
    assert one["</s>"] == 0


@pytest.mark.parametrize(("stack", "row", "step"), [("encoder", 2, "0.self"), ("decoder", 0, "2.cross")])
def test_a_borrowed_head_is_worked_out_again_by_a_run_that_the_walkthrough_shows(model, stack, row, step):
    donor, step = "他有一只狗。", f"{stack}.{step}_attention.heads"
    link = {"other": donor, "borrow": "heads", "answer": "dog", "why": f"{stack},{row},1"}
    screen = Screen("meaning", part="patch", **link).finished()
    table = model.patch("我有一只猫。", donor, "heads", answer="dog")
    assert number(screen["working"]["lines"][1]) == pytest.approx(table.loc[step, 1], abs=1e-3)
    assert f"{table.max().max():.2f} of the way" in screen.words
    there = screen.followed()
    assert (there.link["step"], there["walkthrough"]["head"]) == (step, 1)
    assert "the output of head 1 is borrowed" in there.words


def test_answers_that_neither_sentence_gives_are_not_called_its_output():
    screen = Screen("meaning", part="patch", answer="horse", against="bird").finished()
    assert "favours" in screen.words
    assert "Yours gives" not in screen.words
