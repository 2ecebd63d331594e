"""What the walkthrough says, offers and writes into its address is true of its screen."""

import re

import pytest

from tests.screens import Screen
from tests.topics.test_walkthrough import values_of
from transformer.catalogue import ENTRIES
from transformer.topics.walkthrough import claims
from transformer.topics.walkthrough.walk import Place, Walk

LONG = "我的朋友今天想去图书馆看书，你也去吗"  # 19 tokens
WEIGHTS = "encoder.0.self_attention.weights"


def shown(*actions, **link):
    return Screen("walkthrough", *(each | {"to": "walkthrough"} for each in actions), **link)["walkthrough"]


def backward(**link):
    return Screen("learning", part="backward", **link)["backward"]


def tokens_in(line):
    return [piece["token"] for piece in line["pieces"] if isinstance(piece, dict) and "token" in piece]


def test_every_condition_belongs_to_a_sentence():
    assert set(claims.HOLDS) <= set(ENTRIES)
    assert {key.removesuffix("_otherwise") for key in ENTRIES if re.match("(tour|backward).*_otherwise", key)} <= set(
        claims.HOLDS
    )


@pytest.mark.parametrize(("stop", "by", "claim"), [(4, -1, "clearest"), (21, 1, "most clearly")])
def test_only_the_head_that_the_tour_opens_on_is_called_the_clearest(stop, by, claim):
    opened = shown({"do": "seek", "position": stop})
    assert claim in opened["attempt"]
    for other in (
        {"do": "choose_head", "head": (opened["head"] + 1) % 4},
        {"do": "choose_head", "layer": (opened["layer"] + 1) % 3},
    ):
        assert claim not in shown({"do": "seek", "position": stop - by}, other, {"do": "move", "by": by})["attempt"]


@pytest.mark.parametrize(
    ("step", "change", "claim"),
    [
        (WEIGHTS, {"model": "pocket"}, "stares"),
        ("decoder.tokens", {"target": "I own a cat."}, "type one"),
        ("decoder.0.self_attention.masked", {"off": "causal_mask"}, "Click a hatched cell"),
        ("encoder.0.self_attention.norm.normalized", {"model": "zh-en-batchnorm"}, "they were taken from"),
    ],
)
def test_a_suggestion_is_withheld_where_it_does_not_hold(step, change, claim):
    assert claim in shown(step=step)["attempt"]
    assert (attempt := shown(step=step, **change)["attempt"])
    assert claim not in attempt


@pytest.mark.parametrize("any_model", ["bert"], indirect=True)
def test_stored_positions_have_no_angles(any_model):
    walk = Walk(Place("encoder.positions"), any_model.run("the cat"), any_model.config)
    assert "angles" not in claims.suggestion("tour.positions", walk, "en")


def test_no_lesson_says_that_training_happened_or_points_left_or_right():
    for key, entry in ENTRIES.items():
        if key.startswith(("steps.", "tour.", "walkthrough.", "backward.", "browser.")):
            assert not re.search(r"\b(learned|[Tt]raining set|(on|to) the (left|right)\b(?! \w))", entry["en"]), key
            assert not re.search("[左右][边侧]|学到的|学出来|由训练决定", entry["zh"]), key


def test_a_lesson_says_when_a_switch_has_changed_its_step():
    for step, off in [("encoder.input", "positions"), ("decoder.0.self_attention.masked", "causal_mask")]:
        assert "a switch" in shown(step=step, off=off)["scene"]["text"]
        assert "a switch" not in shown(step=step)["scene"]["text"]
    assert shown(step="encoder.positions", off="positions")["scene"]["reading"] is None


def test_a_sampled_token_is_called_the_likeliest_only_if_it_is():
    link = {"step": "next_word", "temperature": 3, "seed": 1}
    scenes = [shown(**link, written=at)["scene"] for at in range(3)]
    are_likeliest = [each["candidates"]["bars"][0]["chosen"] for each in scenes]
    assert not all(are_likeliest)
    assert [each["text"].startswith("The likeliest") for each in scenes] == are_likeliest


def test_the_backward_pass_claims_no_path_through_stored_statistics():
    step = "grad.decoder.2.cross_attention.residual"
    for model, ways in [("zh-en", 3), ("zh-en-batchnorm", 1)]:
        data = backward(model=model, step=step, tour="on")
        assert ("Compare the lines" in data["attempt"], "one way only" in data["scene"]["text"]) == (
            ways > 1,
            ways == 1,
        )


@pytest.mark.parametrize("query", [0, 1])
def test_a_token_never_attends_to_a_masked_word(query):
    entries = shown(step="decoder.0.self_attention.weights", cell=f"0,0,{query},3")["scene"]["reading"]["entries"]
    assert {each["action"]["index"][3] for each in entries if "index" in each["action"]} == set(range(query + 1))
    entries = backward(step="grad.decoder.0.self_attention.weights", cell=f"0,0,{query},3")["scene"]["reading"][
        "entries"
    ]
    assert {each["action"]["index"][3] for each in entries} == set(range(query + 1))


@pytest.mark.parametrize("notation", ["rows", "columns"])
def test_an_embedding_stands_in_its_table_as_it_did_in_its_step(trace, notation):
    step = shown(step="encoder.embedding", notation=notation)
    operand = next(each for each in step["scene"]["arithmetic"][0]["pieces"] if "embedding.weight" in str(each))
    follow = {"do": "pick_cell", "name": operand["name"], "index": operand["index"]}
    (table,) = shown(follow, step="encoder.embedding", notation=notation)["scene"]["panels"]
    assert (table["title"], table[notation]["name"]) == ("E", notation[:-1])
    assert table["index"][table[notation]["dimension"]] == trace.source_ids[1]


def test_a_running_statistic_is_not_said_to_follow_the_loss():
    link = {"model": "zh-en-batchnorm", "step": "encoder.0.self_attention.norm.mean"}
    kept = shown(**link)["scene"]["panels"][0]
    scene = shown({"do": "pick_cell", "name": kept["name"], "index": [0]}, **link)["scene"]
    assert (scene["panels"][0]["title"], "No gradient" in scene["text"]) == ("μ_running", True)


@pytest.mark.parametrize(
    "actions",
    [
        [{"do": "pick_finding", "finding": 1}],
        [{"do": "toggle_whole"}],
        [{"do": "pick_finding", "finding": 0}, {"do": "toggle_whole"}, {"do": "toggle", "setting": "columns"}],
    ],
)
@pytest.mark.parametrize("step", ["encoder.embedding", "encoder.1.self_attention.k", WEIGHTS])
def test_the_address_holds_what_is_on_screen(step, actions):
    here = Screen("walkthrough", *(each | {"to": "walkthrough"} for each in actions), step=step)
    elsewhere = Screen("walkthrough", **{name: value for name, value in here.link.items() if name[0] != "_"})
    assert elsewhere["walkthrough"] == here["walkthrough"]


def test_on_a_long_sentence_a_row_is_added_up_and_terms_are_named(model):
    trace = model.run(LONG)
    labels, link = trace.source_tokens, {"text": LONG, "cell": "0,1,4,2"}
    assert len(labels) == 19
    entries = shown(step=WEIGHTS, **link)["scene"]["reading"]["entries"]
    summed = next(each for each in entries if "finding" in each["action"])
    (line,) = shown(summed["action"], step=WEIGHTS, whole="on", **link)["scene"]["arithmetic"]
    assert (summed["value"], line["value"]) == (pytest.approx(1), "1")
    assert [each.rstrip("₀₁₂₃₄₅₆₇₈₉") for each in tokens_in(line)] == labels

    terms = trace[WEIGHTS][0, 1, 4] * trace["encoder.0.self_attention.v"][0, 1, :, 2]
    (line,) = shown(step="encoder.0.self_attention.heads", **link)["scene"]["arithmetic"]
    assert [each[0] for each in tokens_in(line)] == [labels[at][0] for at in terms.abs().topk(5).indices]
    assert tokens_in(shown(step="encoder.0.self_attention.scores", **link)["scene"]["arithmetic"][0]) == []


def test_the_cell_that_a_suggestion_asks_for_is_offered():
    scene = shown(step="encoder.0.self_attention.scores", text=LONG)["scene"]
    assert scene["reading"]["entries"][0]["value"] == values_of(scene["panels"][-1]).max()
    scene = backward(step="probabilities", target="I have a dog.")["scene"]
    assert scene["reading"]["entries"][0]["label"] == "dog"
    for step in ("grad.decoder.2.cross_attention.v", "grad.decoder.output", "loss"):
        assert "dog" in tokens_in(backward(step=step, target="I have a dog.")["scene"]["arithmetic"][0]), step


def test_an_operand_in_the_same_step_leaves_a_way_back():
    link = {"step": "encoder.input", "cell": "0,2,5"}
    follow = {"do": "pick_cell", "name": "encoder.input", "index": [0, 4, 7], "history": True}
    assert shown(follow, {"do": "go_back"}, **link)["scene"]["panels"][-1]["index"] == [0, 2, 5]


@pytest.mark.parametrize(("page", "key"), [("walkthrough", "walkthrough"), ("learning", "backward")])
def test_a_control_is_offered_exactly_where_it_changes_the_scene(page, key):
    screen = Screen(page, model="pocket", text="猫", tour="off", layer=0)
    while True:
        data = screen[key]
        for control, action in [
            ("head", {"do": "choose_head", "head": 1 - data["head"]}),
            ("notation", {"do": "toggle", "setting": "columns"}),
        ]:
            changed = screen.then({"to": key} | action)[key]["scene"] != data["scene"]
            assert data["offers"][control] == changed, (data["step"], control)
        if data["position"] == len(data["route"]) - 1:
            break
        screen = screen.then({"to": key, "do": "move", "by": 1})


def test_the_layer_is_offered_only_inside_a_layer():
    steps = ["encoder.embedding", WEIGHTS, "encoder.output", "logits", "next_word", "embedding.weight"]
    assert [step for step in steps if shown(step=step)["offers"]["layer"]] == [WEIGHTS, "next_word"]
    assert not shown(step=WEIGHTS, model="pocket")["offers"]["layer"]
