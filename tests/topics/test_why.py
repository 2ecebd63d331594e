"""Reach, scaling, positions and masks, against facts that hold by construction."""

import itertools
import math

import pytest
import torch

from transformer.analysis import decoding, heads, positions, reach
from transformer.running.run import Run
from transformer.running.switches import without
from transformer.topics.why import scaling_math

EMBEDDINGS = torch.randn(21, 8, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize(("depth", "kernel", "both_ways"), list(itertools.product((1, 3), (3, 5), (False, True))))
def test_what_reaches_an_output(depth, kernel, both_ways):
    influence = reach.influence(EMBEDDINGS, 13, reach.Design(depth, kernel, both_ways))
    reached = {name: gradient.nonzero().flatten().tolist() for name, gradient in influence.items()}
    field = depth * (kernel - 1) + 1
    first = 13 - field // 2 if both_ways else 14 - field
    assert reached.pop("cnn") == list(range(first, first + field))
    assert list(reached.values()) == [list(range(21 if both_ways else 14))] * 3


def test_costs_worked_out_by_hand():
    costs = reach.costs(10, 8, reach.Design(depth=2, kernel=3))
    assert costs.loc["rnn"].tolist() == [20, 9, 2 * (2 * 64 + 16)]
    assert costs.loc["cnn"].tolist() == [2, 5, 2 * (3 * 64 + 8)]
    assert costs.loc["attention"].tolist() == [2, 1, 2 * 4 * (64 + 8)]


@pytest.mark.parametrize("d", [4, 256])
def test_scores_spread_as_the_root_of_d(d):
    outcomes = scaling_math.with_and_without(d)
    assert outcomes["scores"].spread == pytest.approx(math.sqrt(d), rel=0.06)
    assert outcomes["scaled"].spread == pytest.approx(1, rel=0.06)


def test_the_softmax_gradient_equals_autograds():
    scores = torch.tensor([[0.3, -1.0, 2.0]])
    jacobian = torch.autograd.functional.jacobian(lambda x: x.softmax(0), scores[0])
    assert scaling_math.outcome(scores).gradient == pytest.approx(jacobian.norm().item())


def test_an_offset_is_one_rotation_and_similarity_depends_on_distance():
    code = positions.encoding(30, 16, 1000)["positions"][0]
    assert positions.turns(code, 2, 3).tolist() == pytest.approx([3 / 1000 ** (4 / 16)] * 27, abs=1e-5)
    similarity = positions.similarity(code)
    torch.testing.assert_close(similarity[1:, 1:], similarity[:-1, :-1])


def test_without_positions_the_encoder_only_reorders(model):
    trace, order = model.run("猫追狗"), [2, 1, 0, 3]
    off = without(model.switches, ["positions"])
    assert positions.reordering(model.network, trace.source_ids, order, off).change.abs().max() < 1e-4
    assert positions.reordering(model.network, trace.source_ids, order, {}).change.abs().max() > 0.1


def test_the_future_leaks_only_when_the_mask_is_lifted(model, trace):
    study = decoding.study_masks(model, trace.source_ids, trace.target_ids)
    assert study.leak["masked"] == 0 < study.leak["lifted"]
    assert study.padding.tolist() == [[True] * 6, [True] * 3 + [False] * 3]


def test_the_model_goes_on_from_a_picked_token(model):
    she = model.vocabulary.encode("She", framed=False).ids
    picked = Run("zh-en", "我有一只猫。", picks=tuple(she)).trace(model)
    assert picked.transcript.following.ids == she + picked["logits"][0, 1:].argmax(-1).tolist()


def test_token_losses_are_cross_entropy(model):
    trace = model.run("我有一只猫。", "I own a dog.")
    expected = torch.tensor([*trace.target_ids[1:], 2])
    torch.testing.assert_close(
        decoding.token_losses(trace), torch.nn.functional.cross_entropy(trace["logits"][0], expected, reduction="none")
    )


@pytest.mark.parametrize(
    ("pattern", "keys"),
    [("previous", [0, 0, 1, 2, 3, 4]), ("next", [1, 2, 3, 4, 5, 5]), ("same", [3, 4, 2, 0, 1, 5]), ("first", [0] * 6)],
)
def test_a_planted_head_is_found(model, pattern, keys):
    def plant(weights):
        weights[0, 2] = torch.eye(6)[keys]
        return weights

    trace = model.run("The cat saw the cat", edits={"encoder.1.self_attention.weights": plant})
    assert heads.ranked(trace, "encoder", heads.pattern_cells(pattern, trace.source_tokens))[0] == (
        ("encoder", 1, 2),
        1,
    )
