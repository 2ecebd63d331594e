"""Every part of every page, with every kind of model and the inputs that break tools like this one."""

import random

import plotly.graph_objects as go
import pytest

from tests.screens import EVERY_PART, PARTS, Screen
from tests.sentences import AWKWARD, TOO_LONG
from tests.some_models import only
from transformer.embed import hosting
from transformer.running import model as running
from transformer.ui.run_params import FIELDS

PICTURES = {
    "flow",
    "whole",
    "by_hand",
    "walkthrough",
    "attention",
    "norms",
    "panels",
    "bars",
    "chart",
    "schedule",
    "progress",
}


def has_picture(screen):
    return any(block["kind"] in PICTURES for block in screen.blocks)


def offers_a_sweep(screen):
    return any("sweep" in (button["sets"] or {}) for button in screen.all("button"))


@pytest.mark.parametrize(("page", "part"), EVERY_PART)
@only("zh-en", "pocket-llama", "bert", "t5", "classifier")
def test_each_part_shows_a_picture_or_says_why_not(any_model, monkeypatch, page, part):
    monkeypatch.setitem(hosting.OFFERED, any_model.name, any_model)
    for text, language in [(AWKWARD["one character"], "en"), ("the cat the <b>x</b> 饕🙂 10", "zh")]:
        screen = Screen(page, part=part, model=any_model.name, text=text, lang=language)
        assert screen.answer["notes"] == []
        if not has_picture(screen) and part not in ("rank_heads", "patch"):
            assert any_model.name != "zh-en"
            assert screen.words.count(any_model.name) == 1 + (not any_model.trained), (
                "a part that does not apply says so"
            )


@pytest.mark.parametrize(("page", "part"), EVERY_PART)
def test_a_screen_depends_only_on_its_link_and_its_charts_are_plotlys(page, part):
    screen = Screen(page, part=part).finished()
    assert screen.then().answer == screen.answer
    for chart in screen.all("chart"):
        go.Figure(chart["figure"])  # raises on a setting that Plotly lacks


@pytest.mark.parametrize("page", PARTS)
@pytest.mark.parametrize(
    ("text", "cause"),
    [(" ", "Type a sentence"), (TOO_LONG["600 words"], "limit for zh-en is 256")],
    ids=["empty", "long"],
)
def test_bad_text_is_kept_and_explained(page, text, cause):
    screen = Screen(page, text=text, head=2)
    assert cause in screen.words
    assert (screen["text"]["value"], screen.link["head"]) == (text, "2")


@pytest.mark.parametrize(("page", "part"), EVERY_PART)
def test_128_tokens_work(page, part):
    screen = Screen(page, part=part, text="我有一只猫。" * 21 + "猫", other="他有一只猫。" * 21 + "猫")
    assert screen.problems == []
    assert has_picture(screen) or offers_a_sweep(screen)


@pytest.mark.parametrize(("page", "part"), EVERY_PART)
def test_no_value_of_a_link_breaks_a_page(page, part):
    draw, usual = random.Random(0), Screen(page, part=part, model="pocket")
    names = {*usual.link, *FIELDS, *(block.get("key") or "x" for block in usual.blocks)} - {"part", "model"}
    names |= {"from", "written", "_trail", "_focus", "table", "_before", "race", "_raced", "kind", "layer", "token"}
    names |= {"detour", "why", "finding", "rate", "shared"}
    values = [
        "",
        " ",
        "-1",
        "0",
        "1",
        "3",
        "1e9",
        "nan",
        "9" * 5000,
        "1,,x",
        "0,0,99",
        "a@1;b",
        "next_word@",
        "next_word",
    ]
    values += ["embedding.weight", "decoder.7.self_attention.q", "<b>", "cross", "2,2,2", "positions,scaling"]
    for _ in range(25):
        chosen = {name: draw.choice(values) for name in draw.sample(sorted(names), 4)}
        screen = usual.then(**chosen)
        says_why = any(block["style"] in ("problem", "notice") for block in screen.all("text"))
        assert has_picture(screen) or offers_a_sweep(screen) or says_why, chosen


def test_changing_a_view_never_reruns_the_model(monkeypatch):
    Screen("walkthrough")
    passes, record = [], running.record
    monkeypatch.setattr(running, "record", lambda *arguments: passes.append(1) or record(*arguments))
    for page, link in [("attention", {"head": 1}), ("attention", {"lang": "zh"}), ("walkthrough", {"step": "logits"})]:
        Screen(page, text="我有三只狗和一只鸟。", **link)
    assert len(passes) == 1


def test_unsure_tokens_and_unknown_characters_are_marked(model):
    text = "饕餮吃了麒麟的翡翠。"
    trace, (written, unknown) = model.run(text), Screen("walkthrough", text=text).all("output")
    chances = trace["probabilities"][0].max(dim=-1).values.tolist()
    marked = [int(piece["values"]["written"]) for piece in written["pieces"] if "hint" in piece]
    assert marked == [place for place, chance in enumerate(chances[:-1]) if chance < 0.5] != []
    assert "".join(piece["text"] for piece in written["pieces"]) == trace.output
    in_bytes = [label[0] for label in trace.source_tokens if "[1/" in label]
    assert [piece["text"] for piece in unknown["pieces"]] == in_bytes != []
    (sure,) = Screen("walkthrough").all("output")
    assert not any("hint" in piece for piece in sure["pieces"])
