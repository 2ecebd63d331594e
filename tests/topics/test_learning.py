import json
import re
from copy import deepcopy

import numpy as np
import pytest
import torch

import transformer
from tests.screens import Screen
from tests.topics.test_walkthrough import values_of
from transformer.analysis.teaching import MAX_STEPS, rewritten
from transformer.embed import fine_tuned_cache, hosting, result_cache
from transformer.embed.model_store import ServerModels
from transformer.model.batch import pad
from transformer.running.run import GradientStep, Run
from transformer.text.labels import with_visible_spaces
from transformer.ui.training_steps import as_text

TEXT, RIGHT, STEP = "我有一只猫。", "I own a dog.", {"do": "teach"}


def test_steps_are_those_of_pytorchs_own_descent_and_the_link_restores_them(model):
    screen = Screen("learning", part="teach", text=TEXT, target=RIGHT, rate=0.003).then(STEP).then(STEP, STEP)
    trace = model.run(TEXT, RIGHT)
    network, right, losses = deepcopy(model.network).requires_grad_(), torch.tensor(trace.transcript.following.ids), []
    descent = torch.optim.SGD(network.parameters(), 0.003)
    for _ in range(4):
        descent.zero_grad()
        logits = network(pad([trace.source_ids]), pad([trace.target_ids]))[0]
        losses.append(torch.nn.functional.cross_entropy(logits, right))
        losses[-1].backward()
        descent.step()
    assert screen["taught-loss"]["figure"]["data"][0]["y"] == pytest.approx([each.item() for each in losses], abs=1e-3)
    assert losses[-1] < losses[0]
    after = [bar["values"][1] for bar in screen["chances"]["bars"]]
    assert after == pytest.approx(logits.softmax(dim=-1)[range(len(right)), right].tolist(), abs=1e-3)

    assert json.loads(screen.link["taught"]) == [[TEXT, RIGHT, 0.003, 3]]
    fine_tuned_cache.FINE_TUNED.clear()
    assert screen.then()["chances"] == screen["chances"]


def test_the_taught_model_is_the_visitors_own_and_opens_on_other_pages(model):
    usual = model.translate(TEXT)
    screen = Screen("learning", *[STEP] * 12, part="teach", text=TEXT, target=RIGHT)
    assert screen.outputs == [RIGHT, usual, RIGHT]
    assert screen["target"]["value"] == ""  # the model writes for itself again
    for page in ("walkthrough", "attention", "decoding", "what_if"):
        elsewhere = Screen(page, **screen.answer["run"])
        assert (elsewhere.outputs[0], "Taught by you" in elsewhere.words) == (RIGHT, True)
    assert Screen("walkthrough", text=TEXT).outputs == [usual]
    assert screen.pressed("Reset").outputs == [RIGHT, usual]  # what was typed is back in its box
    assert "taught" not in screen.then({"do": "choose_model", "model": "pocket"}).link


def test_it_shows_the_largest_moves_and_what_became_of_other_sentences(model):
    screen = Screen("learning", STEP, part="teach", text=TEXT, target=RIGHT, rate=0.3, watch="他在看书。")
    taught = model.after_step(model.run(TEXT, RIGHT, backward=True), 0.3)
    moves = {name: (each - model.network.get_parameter(name)).abs() for name, each in taught.network.named_parameters()}
    weight = screen["moved"]["lines"][0]["pieces"][0]
    assert moves[weight["name"]][tuple(weight["index"])] == max(each.max() for each in moves.values())
    (table,) = screen.finished().all("table")
    assert table["rows"][0] == ["他在看书。", model.translate("他在看书。"), taught.translate("他在看书。")]


def test_it_can_diverge_and_the_steps_are_bounded():
    wild = Screen("learning", *[STEP] * 3, part="teach", text=TEXT, target=RIGHT, rate=10)
    losses = wild["taught-loss"]["figure"]["data"][0]["y"]
    assert losses[-1] > 3 * losses[0]
    for name in ("pocket", "zh-en-batchnorm"):
        end = Screen("learning", *[STEP] * (MAX_STEPS + 1), part="teach", model=name, target=RIGHT, rate=10)
        (problem,) = end.problems
        assert "overflowed" in problem or f"up to {MAX_STEPS} steps" in problem
        assert not end.then().problems


@pytest.mark.parametrize(
    ("link", "message"),
    [({"text": "今天天气很好"}, "Type the right translation"), ({"target": "cat " * 70}, "up to 64 tokens")],
)
def test_a_step_that_cannot_be_taken_says_why_and_keeps_what_was_typed(link, message):
    screen = Screen("learning", STEP, part="teach", **link)
    assert message in screen.problems[0]
    assert link.items() <= screen.link.items()
    assert "taught" not in screen.link


@pytest.mark.parametrize(
    "taught",
    [
        "x",
        "{}",
        "[1]",
        '[["a","b",0.1,31]]',
        '[["a","b",NaN,1]]',
        '[["a","b",-1,1]]',
        '[["\\ud800","b",1,1]]',
        "[" * 3000,
        '[["","b",1,1]]',
    ],
)
def test_bad_lessons_in_a_link_give_the_shipped_model_and_a_word_of_why(taught):
    screen = Screen("walkthrough", taught=taught)
    assert screen.answer["notes"] or screen.problems
    assert "taught" not in screen.link
    assert screen.outputs == Screen("walkthrough").outputs


def test_pupils_are_bounded_and_their_results_go_with_them(pocket, monkeypatch):
    monkeypatch.setitem(hosting.OFFERED, "pocket", pocket)
    models = ServerModels()
    runs = [
        Run("pocket", TEXT, gradient_steps=(GradientStep(TEXT, RIGHT, (1 + each) / 100),))
        for each in range(fine_tuned_cache.MAX_MODELS + 1)
    ]
    first = models.fine_tuned(runs[0].weights).model
    for run in runs:
        models.trace(run)
    result_cache.RESULTS.get((first, "late"), lambda: 0)
    assert len(fine_tuned_cache.FINE_TUNED) == fine_tuned_cache.MAX_MODELS
    assert not any(key[0] is first for key in result_cache.RESULTS.usual)
    assert not Screen("walkthrough", model="pocket", taught=as_text(runs[0].gradient_steps)).problems


def test_the_replay_really_runs_each_snapshot(model):
    screen, seen = Screen("learning", part="replay", text="他有一只狗。", _playing="on"), []
    final = model.run("他有一只狗。")
    for step in (*model.snapshots, None):
        then = transformer.load(snapshot=step)
        assert screen.outputs[1] == with_visible_spaces(then.translate("他有一只狗。") or "(an empty output)")
        (panel,) = screen["replay-attention"]["panels"]
        layer, head = re.fullmatch(r"Cross · layer (\d) · head (\d)", panel["caption"]).groups()
        name = f"decoder.{layer}.cross_attention.weights"
        expected = then.run("他有一只狗。", final.transcript.following.ids)[name][0, int(head)]
        np.testing.assert_allclose(values_of(panel), expected, atol=1e-5)
        table, nearest = then.network.embedding.weight, screen["neighbours"]["bars"][0]
        cosines = torch.cosine_similarity(table, table[final.source_ids[4]][None]).topk(2).values
        assert nearest["values"] == pytest.approx([cosines[1].item()], abs=1e-5)
        assert screen.followed().link.get("snapshot") == (None if step is None else str(step))
        seen.append(screen.outputs[1])
        later = screen.answer["poll"]
        assert bool(later) == (step is not None)
        screen = screen.then(later["action"]) if later else screen
    assert seen[0] != seen[-1] == final.output
    line = screen.then(why="near,0")["working"]["lines"][0]
    assert float(line["value"]) == pytest.approx(nearest["values"][0], abs=1e-3)


def test_a_model_without_snapshots_says_so():
    screen = Screen("learning", part="replay", model="pocket", snapshot=95)
    assert "keeps no snapshots" in screen.words
    assert "snapshot" not in screen.link


@pytest.mark.parametrize("text", ["我有一只猫。", "Where is the station?"])
def test_a_translation_checked_against_an_earlier_one_is_the_greedy_one(model, text):
    greedy = rewritten(model, text)
    assert model.spell(greedy) == model.translate(text)
    for earlier in (greedy, greedy[:2], (*greedy[:2], 100, 200, 300), (100,), (*greedy[:-1], 100, greedy[-1])):
        assert rewritten(model, text, earlier) == greedy
