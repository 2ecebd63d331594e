"""The short route: its order, its words, and the numbers that they quote."""

import re
from functools import cache

import pytest

from tests.screens import Screen
from tests.sentences import AWKWARD
from transformer.catalogue import LANGUAGES
from transformer.course import glossary
from transformer.course.route.stops import PICTURED, ROUTE

# The stop that introduces each term of the glossary which the route uses.
INTRODUCED = {
    "tokens": "token encoder decoder",
    "vectors": "embedding feature",
    "attention": "attention self_attention head",
    "qkv": "query key value dot_product",
    "weights": "softmax weight",
    "add": "residual",
    "layer_norm": "layer_norm",
    "batch_norm": "batch batch_norm modes",
    "feed_forward": "feed_forward linear relu",
    "cross": "cross_attention",
}


@cache
def screen_at(stop, language="en"):
    return Screen("course", stop=stop, lang=language)


def lead(screen):
    return next(block["text"] for block in screen.all("text") if block["style"] == "lead")


def test_the_first_screen_leads_through_twelve_pictures_to_three_questions():
    stop, visited = Screen("course")["begin"]["short"], []
    while stop:
        visited.append(stop["stop"])
        screen = screen_at(stop["stop"])
        assert screen.problems == screen.answer["notes"] == []
        assert screen.link["model"] == "zh-en", "the twin's stop must not change the visitor's model"
        stop = screen["stops"]["onward"]
    assert visited == ROUTE
    assert [len(screen_at(stop).all("flow")) for stop in ROUTE] == [1] * 12 + [0]
    assert len([each for each in screen.all("group") if each["style"] == "card"]) == 3
    assert screen.all("hand_in")


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_term_is_used_before_the_stop_that_introduces_it(language):
    spellings, pattern = glossary.spellings(language), re.compile(glossary.pattern(language), re.IGNORECASE)
    known = set()
    for stop in ROUTE:
        known |= set(INTRODUCED.get(stop.removeprefix("short_"), "").split())
        screen = screen_at(stop, language)
        body = screen.blocks[screen.blocks.index(screen.answer["body"]) :]
        words = " ".join(each["picture"]["caption"] if "picture" in each else each.get("text", "") for each in body)
        used = {spellings[each.lower()] for each in pattern.findall(words) if each.lower() in spellings}
        assert used
        assert used <= known, stop


def test_it_follows_one_word_to_its_translation_and_quotes_the_trace(trace):
    assert all("“猫”" in lead(screen_at(stop)) for stop in PICTURED if stop != "short_batch_norm")
    weights, cat = trace["encoder.1.self_attention.weights"][0, 0, 4], trace.target_ids[4]
    quoted = {
        "short_attention": f"“{trace.source_tokens[weights.argmax()]}”: {weights.max():.2f}",
        "short_qkv": f"{trace['encoder.1.self_attention.scores'][0, 0, 4].max():.3f}",
        "short_layer_norm": f"variance {trace['encoder.1.self_attention.residual'][0, 4].var(correction=0):.3f}",
        "short_feed_forward": f"leaves {(trace['encoder.1.feed_forward.hidden'][0, 4] > 0).sum()} ",
        "short_cross": f"weight {trace['decoder.1.cross_attention.weights'][0, 1, 3, 4]:.2f}",
        "short_next": f"“cat” gets {trace['probabilities'][0, 3, cat]:.2f}",
    }
    assert [stop for stop, words in quoted.items() if words not in lead(screen_at(stop))] == []


def test_a_chosen_word_and_head_go_along_and_the_text_follows_them(trace):
    chosen = screen_at("short_attention").then(token="encoder,1", head=2)
    following = chosen.opened("course", **chosen["stops"]["cleared"], stop="short_qkv")
    scores = trace["encoder.1.self_attention.scores"][0, 2, 1]
    assert following["flow"]["picture"]["cell"] == ["encoder.1.self_attention.scores", [0, 2, 1, scores.argmax()]]
    assert following["flow"]["working"]["lines"][0]["value"] in lead(following)


@pytest.mark.parametrize("model", ["zh-en", "zh-en-batchnorm"])
def test_each_norm_is_shown_in_its_own_twin(model):
    for stop, title, rows in (("short_layer_norm", "LayerNorm", "lanes"), ("short_batch_norm", "BatchNorm", "shared")):
        boxes = Screen("course", stop=stop, model=model)["flow"]["picture"]["bands"][0]["boxes"]
        (box,) = (each for each in boxes if each["name"] == "encoder.self_attention.norm")
        assert (box["title"], box["strips"][1]["rows"]) == (title, rows)


@pytest.mark.parametrize(
    "link", [{"text": "猫"}, {"text": AWKWARD["markup"]}, {"target": "A dog."}, {"text": "他喝咖啡，" * 5}]
)
def test_any_sentence_has_a_word_to_follow_and_it_is_in_sight(link):
    for stop in ("short_weights", "short_batch_norm", "short_next"):
        screen = Screen("course", stop=stop, **link)
        picture = screen["flow"]["picture"]
        stack, position = picture["token"]
        (band,) = (each for each in picture["bands"] if each["stack"] == stack)
        assert position - band["first"] in range(len(band["tokens"]))
    assert ("and is written" in lead(screen)) == ("target" not in link)


def test_another_model_is_offered_the_translator():
    screen = Screen("course", stop="short_cross", model="pocket-llama")
    assert not screen.all("flow")
    assert screen.pressed("Go on with zh-en").all("flow")
