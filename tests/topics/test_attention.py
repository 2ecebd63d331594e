"""The attention page says only what is true of its screen."""

import pytest

import transformer
from tests.screens import Screen
from transformer.embed import hosting
from transformer.topics.attention import find_head

IN_PIECES = "My giraffes like strawberries."


def lines(screen):
    return screen["attention"]["working"]["lines"]


def value(screen):
    (line,) = lines(screen)
    return float(line["value"].replace("−", "-"))


def pick(*index):
    return {"to": "attention", "do": "pick_cell", "name": "weights", "index": list(index)}


def test_a_hidden_cell_has_no_arithmetic_and_leaves_the_address():
    picked = Screen("attention", pick(6, 6), kind="encoder")
    assert lines(picked)
    for hidden in (picked.then({"to": "attention", "do": "hide_ends", "hide": True}), picked.then(ends="hidden")):
        assert not lines(hidden)
        assert "why" not in hidden.link
        assert hidden["attention"]["selection"]["token"] == int(hidden.link["token"]) == 5
    assert not lines(picked.then(ends="hidden", head=-1, why="weights,1,6"))


def test_the_chosen_row_is_that_of_the_arithmetic():
    assert Screen("attention", why="scores,3,4", token=0)["attention"]["selection"]["token"] == 3


def test_the_address_holds_what_is_on_screen():
    actions = [
        {"to": "attention", "do": "hide_ends", "hide": True},
        {"to": "attention", "do": "open_head", "kind": "encoder", "layer": 0, "head": -1},
        pick(2, 2),
    ]
    screen = Screen("attention", *actions, text=IN_PIECES, by_words="on", find_by="next")
    elsewhere = Screen("attention", **{name: each for name, each in screen.link.items() if name[0] != "_"})
    assert lines(screen)
    assert elsewhere.blocks == screen.blocks


@pytest.mark.parametrize("head", [2, -1])
def test_a_merged_cell_sums_keys_and_averages_queries(model, head):
    screen = Screen("attention", text=IN_PIECES, kind="encoder", layer=1, head=head, by_words="on")
    words = {row["label"]: row["tokens"] for row in screen["attention"]["kinds"][0]["words"][1]["rows"]}
    assert " ".join(words).lower() == "my giraffes like strawberries ."
    weights = model.run(IN_PIECES)["encoder.1.self_attention.weights"][0]
    queries, keys = words["giraffes"], words["strawberries"]
    assert min(len(queries), len(keys)) > 1
    expected = (weights.mean(0) if head < 0 else weights[head])[queries][:, keys].sum(1).mean().item()
    picked = screen.then(pick(queries[-1], keys[-1]))
    assert lines(picked)[0]["subject"] == "Â[giraffes, strawberries]"
    assert value(picked) == pytest.approx(expected, rel=5e-3)
    assert picked["attention"]["selection"]["index"] == [queries[0], keys[0]]


def test_a_replaced_number_is_not_explained_as_the_one_it_replaced():
    link = {"kind": "encoder", "layer": 0, "why": "output,1,1", "off": "encoder.0.self_attention.head1"}
    assert value(Screen("attention", head=1, **link)) == 0
    assert lines(Screen("attention", head=2, **link))[0]["pieces"]


@pytest.fixture
def classic(family_folders, monkeypatch):
    """The example's button, with a tiny BERT in place of the real one."""
    name = str(family_folders["bert"])
    monkeypatch.setitem(hosting.OFFERED, name, transformer.load(name))
    monkeypatch.setattr(find_head, "CLASSICS", {name: ("the cat saw the dog", "saw", "dog")})
    return lambda **link: Screen(
        "attention", {"do": "choose_model", "model": name, "text": "the cat saw the dog"}, **link
    )


def test_the_example_shows_the_example(classic):
    plain = classic()
    for link in [{"off": "positions"}, {"temperature": 2, "beams": 2}, {"ends": "hidden", "by_words": "on"}]:
        screen = classic(**link)
        assert (screen.answer["run"], value(screen)) == (plain.answer["run"], value(plain))
    assert value(plain) == pytest.approx(plain["found"]["bars"][0]["values"][0], abs=1e-3)


def test_the_example_keeps_what_was_taught(classic, monkeypatch):
    taught = Screen("learning", {"do": "teach"}, part="teach", model="zh-en").link
    back = classic(**taught).then({"do": "choose_model", "model": "zh-en"})
    assert back.link["taught"] == taught["taught"] != "[]"

    monkeypatch.setattr(find_head, "CLASSICS", {"zh-en": ("我有一只猫。", "我", "猫")})
    same = Screen(
        "attention", {"do": "choose_model", "model": "zh-en", "text": "我有一只猫。"}, off="positions", **taught
    )
    badges = [group["key"] for group in same.all("group") if group["style"] == "badge"]
    assert (same.link["taught"], badges) == (taught["taught"], ["taught"])


@pytest.mark.hub
def test_it_attends_to_dog_whatever_was_switched_off(monkeypatch):
    name = "google-bert/bert-base-uncased"
    monkeypatch.setitem(hosting.OFFERED, name, transformer.load(name))
    button = {"do": "choose_model", "model": name, "text": find_head.CLASSICS[name][0]}
    assert value(Screen("attention", button, off="positions")) == 0.917


@pytest.mark.parametrize(
    ("link", "counted", "is_exception"),
    [
        ({}, "1 of 12 heads", True),
        ({"find_key": 3}, "0 of 12 heads", False),
        ({"model": "pocket"}, "1 of 2 heads", False),
    ],
)
def test_the_strongest_head_is_an_exception_only_if_it_is_strong_and_most_are_not(link, counted, is_exception):
    words = Screen("attention", **link).words
    assert counted in words
    assert ("an exception" in words) == is_exception


def test_the_mask_is_blamed_only_while_it_is_on():
    screen = Screen("attention", find_by="next", find_in="decoder", target="I have a cat.")
    assert "the mask hides it" in screen.words
    assert screen.then(off="causal_mask")["found"]["bars"][0]["values"][0] > 0
