import random

import pytest
import torch

from tests.some_models import EVERY_KIND_OF_STEP, only
from transformer import InputError
from transformer.trace import operations
from transformer.ui.operations import VIEWS

SCORES = "encoder.0.self_attention.scores"


@only(*EVERY_KIND_OF_STEP)
def test_explanations_equal_the_trace_and_operands_equal_their_sources(any_model):
    trace, draw = any_model.run("the cat saw 猫"), random.Random(0)
    held = dict(trace) | any_model.network.state_dict()
    for name, tensor in trace.items():
        for _ in range(2):
            index = tuple(draw.randrange(size) for size in tensor.shape)
            why = trace.explain(name, index)
            assert why.value == pytest.approx(float(tensor[index]), abs=1e-4, rel=1e-4), name
            for operand in draw.sample(why.operands, min(len(why.operands), 5)):
                assert operand.value == held[operand.name][operand.index].item(), name


@only(*EVERY_KIND_OF_STEP)
def test_following_operands_ends_at_tokens_positions_and_parameters(any_model):
    trace = any_model.run("the cat")
    order, parameters = list(trace), any_model.network.state_dict()
    ends, seen, waiting = set(), set(), [("probabilities", (0, -1, 2))]
    while waiting:
        name, index = waiting.pop()
        operands = {each.name: each.index for each in trace.explain(name, index).operands}
        if not operands:
            ends.add(name)
        assert all(order.index(each) < order.index(name) for each in operands if each in trace)
        waiting += [cell for cell in operands.items() if cell[0] not in seen]
        seen |= operands.keys()
    given = {name.split(".", 1)[1] for name in ends if name not in parameters}
    assert "tokens" in given
    assert given <= {"tokens", "positions", "position_ids", "segment_ids", "padding_mask", "causal_mask"}
    assert seen >= set(order) - {"probabilities"}


def test_the_value_is_worked_out_and_not_read_back(pocket):
    trace = pocket.run("我有一只猫。")
    q, k = (trace[f"encoder.0.self_attention.{name}"][0, 1] for name in "qk")
    trace[SCORES].fill_(99)
    why = trace.explain(SCORES, (0, 1, 2, 3))
    assert why.value == pytest.approx(float(q[2, 0] * k[3, 0] + q[2, 1] * k[3, 1]), abs=1e-5)
    assert [each.index for each in why.operands] == [(0, 1, 2, 0), (0, 1, 3, 0), (0, 1, 2, 1), (0, 1, 3, 1)]


def test_an_edited_step_says_so(pocket):
    trace = pocket.run("我有一只猫。", edits={SCORES: torch.ones_like})
    why = trace.explain(SCORES, (0, 0, 1, 2))
    assert (why.edited, why.value) == (True, 1)
    assert why.expression.value == pocket.run("我有一只猫。").explain(SCORES, (0, 0, 1, 2)).value
    after = trace.explain("encoder.0.self_attention.scaled", (0, 0, 1, 2))
    assert (after.edited, after.value) == (False, pytest.approx(2**-0.5))


def test_every_kind_of_operation_has_an_explanation_and_a_view():
    def descendants(kind):
        return [each for child in kind.__subclasses__() for each in (child, *descendants(child))]

    forward = {each for each in descendants(operations.Operation) if each.__module__.startswith(operations.__name__)}
    kinds = [each for each in forward if forward.isdisjoint(each.__subclasses__())]
    assert not [each for each in kinds if each.__abstractmethods__]
    assert {each.kind for each in kinds} == set(VIEWS)


@only(*EVERY_KIND_OF_STEP)
def test_each_step_knows_its_line_of_source_and_its_axes(any_model):
    trace = any_model.run("the cat")
    for name, step in trace.steps.items():
        assert f'{name.split(".")[-1]}", ' in step.source, name
        assert trace.axes(name)[0] == "batch"
        assert len(trace.axes(name)) == step.value.ndim


@pytest.mark.parametrize("index", [(0, 0, 0), (0, 9, 0, 0), (0, 0, 0, 0.5), "abcd", None, (0, 0, 0, -99)])
def test_a_bad_index_is_named(trace, index):
    with pytest.raises(InputError, match="is not a cell of"):
        trace.explain(SCORES, index)


def test_a_bad_name_gets_a_suggestion(trace):
    with pytest.raises(InputError, match=SCORES):
        trace.explain("encoder.0.self_attention.score", (0, 0, 0, 0))
    with pytest.raises(InputError):
        trace[None]
    assert trace.get("nothing") is None
