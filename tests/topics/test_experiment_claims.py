"""What the experiments say is true of the numbers beside it, whatever the model, the weights and the translation."""

import json
import re

import pandas as pd
import pytest

import transformer
from tests.screens import Screen
from transformer.checkpoints.loading import BUNDLED_FOLDER, TWINS

CAT, WALL = "我有一只猫。", "长城非常壮观。"
TAUGHT = json.dumps([[WALL, "The Great Wall is very impressive.", 0.01, 2]])
RESIDUAL = "encoder.0.self_attention.residual"


def notices(screen):
    return [
        block["text"].replace("\u2068", "").replace("\u2069", "")
        for block in screen.all("text")
        if block["style"] == "notice"
    ]


def buttons(screen, start):
    return [block for block in screen.all("button") if block["label"].startswith(start)]


def ticks_in_sight(blocks):
    """With every menu closed."""
    found = set()
    for block in blocks:
        if block["kind"] == "checklist":
            found |= {option for option, _ in block["options"]} & set(block["value"].split(","))
        elif block["kind"] == "group":
            found |= ticks_in_sight(block["children"])
    return found


@pytest.mark.parametrize(
    ("target", "true", "false"),
    [("I own a dog.", "your own translation", "baseline's"), (None, "baseline's", "your own translation")],
)
def test_scored_tokens_are_credited_to_whoever_wrote_them(target, true, false):
    screen = Screen("what_if", target=target, switches=RESIDUAL)
    (panel,) = screen["what-if-probabilities"]["panels"]
    assert ("dog" in "".join(panel["columns"]["labels"])) == bool(target)
    for said in (panel["title"], notices(screen)[0], screen.then(part="rank_heads").words):
        assert true in said
        assert false not in said


@pytest.mark.parametrize(
    ("link", "off"),
    [
        ({}, {RESIDUAL}),
        ({"text": "My brother is reading a book."}, {RESIDUAL}),
        ({"model": "pocket-llama"}, {"decoder.0.self_attention.residual"}),
        ({"switches": "positions"}, {"positions"}),
        ({"off": "decoder.1.feed_forward,encoder.0.self_attention.head1"}, None),
    ],
)
def test_whatever_is_switched_off_is_in_sight(link, off):
    screen = Screen("what_if", **link)
    ticked = set(screen["switches"]["value"].split(","))
    assert ticks_in_sight(screen.blocks) == ticked == (off or set(link["off"].split(",")))


@pytest.mark.parametrize(("off", "changed"), [("", False), ("decoder.2.feed_forward", False), ("scaling", True)])
def test_a_head_changed_most_only_if_one_changed(off, changed):
    assert ("changed most" in Screen("what_if", switches=off)["compared"]["options"][0][1]) == changed


def test_the_moral_of_the_ranking_follows_its_bars():
    firsts = set()
    for link in ({"text": "My brother is reading a book."}, {"target": "I own a dog."}, {"model": "pocket"}):
        screen = Screen("what_if", part="rank_heads", **link).finished()
        harms, sharpness = (
            [bar["values"][0] for bar in screen[f"heads-{key}"]["bars"]] for key in ("harm", "sharpness")
        )
        rank, (said,) = sharpness.index(max(sharpness)), notices(screen)
        assert f"ranks {rank + 1} of {len(harms)}" in said
        assert ("matters most" in said) == (rank == 0 and harms[0] >= 0.001)
        assert ("not how much the result depends" in said) == (harms[0] >= 0.001 and harms[0] - harms[rank] >= 0.001)
        firsts.add(rank == 0)
    assert firsts == {True, False}


@pytest.mark.parametrize(
    ("page", "part"), [("what_if", "switch_off"), ("what_if", "rank_heads"), ("learning", "residuals")]
)
def test_random_weights_are_never_called_trained(page, part):
    for link in ({"model": "pocket"}, {"snapshot": 0, "target": "A cat."}, {}):
        words = Screen(page, part=part, **link).finished().words
        assert ("a trained model" in words, "has not learned" in words) == (not link, bool(link))


@pytest.mark.parametrize(
    ("temperature", "top_k", "top_p", "remedy"),
    [(3, 1, 1, {"top_k"}), (0, 5, 1, {"temperature"}), (3, 5, 0.05, {"top_p"}), (0, 1, 1, {"temperature", "top_k"})],
)
def test_the_remedy_for_equal_draws_works(temperature, top_k, top_p, remedy):
    screen = Screen("decoding", part="sampling", sample_temperature=temperature, sample_top_k=top_k, sample_top_p=top_p)
    assert notices(screen) == ["The next 4 seeds all give the greedy output."]
    (button,) = buttons(screen, "Get other draws")
    assert {name.removeprefix("sample_") for name in button["sets"]} == remedy
    (said,) = notices(screen.then(**button["sets"]))
    assert set(said.removeprefix("With the next seeds: ").split("  |  ")) != {screen.outputs[0]}


def test_the_beam_says_where_it_left_the_greedy_path(model):
    assert "width 1" in notices(Screen("decoding", part="beam", beam_width=1))[0]
    assert "nothing likelier" in notices(Screen("decoding", part="beam"))[0]
    text = "他们很早就起床了吗"
    (said,) = notices(Screen("decoding", part="beam", text=text))
    at, taken, likelier = re.search(r"round (\d+) it took “(.+)”, although “(.+)”", said).groups()
    beam, greedy = (model.run(text, beams=beams).transcript.following.labels for beams in (3, 1))
    assert beam[: int(at) + 1] == [*greedy[: int(at)], taken]
    assert greedy[int(at)] == likelier != taken


@pytest.mark.parametrize(
    ("link", "caveat"),
    [
        ({"taught": TAUGHT}, "leaves out the steps"),
        ({"snapshot": 0}, "final weights"),
        ({"model": "pocket"}, "final weights"),
    ],
)
def test_the_twins_run_as_shipped_and_say_so(link, caveat):
    usual, other = (
        Screen("norms", text=WALL, which_norm="decoder.0.self_attention.norm", **each) for each in ({}, link)
    )
    assert other.all("table") == usual.all("table")
    assert [caveat in each for each in notices(other)] == [True, True]
    assert not notices(usual)


def test_what_is_said_of_the_twins_holds_for_their_scores():
    folders = [BUNDLED_FOLDER / TWINS[norm] for norm in ("layer", "batch")]
    layer, batch = (json.loads((each / "scores.json").read_bytes()) for each in folders)
    assert all(abs(layer[way] - batch[way]) < 1.5 for way in ("zh_to_en", "en_to_zh"))
    assert len(set(layer["validation_loss"].values())) == 1 < len(set(batch["validation_loss"].values()))
    layer, batch = (pd.read_csv(each / "log.csv", index_col="step")["validation_loss"] for each in folders)
    close = (batch - layer < 0.15)[1:]  # after the first epoch
    assert close.tolist() == (close.index > 0.9 * close.index[-1]).tolist()


def test_the_replay_is_untaught_says_so_and_leads_to_the_weights_that_it_shows(model):
    final = Screen("learning", part="replay", text=WALL, taught=TAUGHT, at=9252)
    assert final.outputs[-1] == model.translate(WALL) != final.outputs[0]
    assert "leaves out the steps" in final.words
    for screen in (final, final.then(at=0)):
        (link,) = (each for each in screen.all("link") if each["label"].startswith("Open these"))
        opened = Screen(link["page"], **screen.answer["run"] | link["values"])
        assert opened.outputs[0] == screen.outputs[-1]


def test_the_residuals_link_types_no_translation_for_the_visitor():
    screen = Screen("learning", part="residuals")
    (link,) = (each for each in screen.all("link") if each["label"].startswith("Step through"))
    assert link["values"]["target"] is None
    assert RESIDUAL in link["values"]["off"]


@pytest.mark.parametrize(
    ("link", "true", "false"),
    [
        ({"text": WALL}, "Wrong:", "From a small"),
        ({"text": WALL, "temperature": 2}, "From a small", "Wrong:"),
        ({"target": "I have got a cat."}, "example's reference", "your own text"),
        ({"target": "I own a cat."}, "your own text", "reference"),
        ({"text": "饕餮"}, "cannot know", "Taught"),
        ({"text": "饕餮", "taught": json.dumps([["饕餮", "glutton", 0.01, 1]])}, "raw bytes", "cannot know"),
        ({"model": "pocket", "taught": json.dumps([[CAT, "I have a cat.", 0.01, 1]])}, "taught it", "has random"),
        ({"snapshot": 0}, "Output", "Translation"),
    ],
)
def test_the_outcome_line(link, true, false):
    said = " ".join(f"{each['label']} {each['remark']}" for each in Screen("attention", **link).all("output"))
    assert true in said
    assert false not in said


def test_the_output_that_is_called_wrong_is_not_the_right_one():
    assert {transformer.load(name).translate(WALL) for name in TWINS.values()} == {"The Great Wall is very strong."}


def test_a_preset_by_hand_describes_only_the_head_that_it_sets():
    notes = [Screen("attention_by_hand", hand_second=each)["by_hand"]["note"] for each in ("off", "on")]
    assert ["head 0" in note for note in notes] == [False, True]
