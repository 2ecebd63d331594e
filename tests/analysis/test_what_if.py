import pytest
import torch

from tests.screens import Screen
from tests.some_models import only
from transformer.analysis import sweep, what_if
from transformer.running import varying
from transformer.running.switches import head_switch, without

CAT = "我有一只猫。"
LAYER = "encoder.1.self_attention"


@pytest.mark.parametrize(
    ("switches", "step", "equals"),
    [
        (["positions"], "decoder.input", "decoder.embedding"),
        (["scaling"], f"{LAYER}.scaled", f"{LAYER}.scores"),
        (["causal_mask"], "decoder.1.self_attention.masked", "decoder.1.self_attention.scaled"),
        ([f"{LAYER}.residual"], f"{LAYER}.residual", f"{LAYER}.output"),
        ([f"{LAYER}.norm"], f"{LAYER}.norm.output", f"{LAYER}.residual"),
        ([f"{LAYER}.norm", f"{LAYER}.residual"], f"{LAYER}.norm.output", f"{LAYER}.output"),
        (["encoder.1.feed_forward"], "encoder.1.feed_forward.residual", f"{LAYER}.norm.output"),
    ],
)
def test_each_switch_removes_its_part(model, trace, switches, step, equals):
    edited = model.run(CAT, edits=without(model.switches, switches))
    torch.testing.assert_close(edited[step], edited[equals])
    assert not torch.allclose(trace[step], trace[equals])
    assert what_if.compare(model, trace, without(model.switches, switches)).output == edited.output


@only("zh-en-batchnorm", "bert", "gpt2", "t5", "qwen3")
def test_every_switch_works_on_every_kind_of_model_with_or_without_the_cache(any_model):
    trace = any_model.run("the cat")
    same = what_if.compare(any_model, trace, without(any_model.switches, ()))
    assert same.output == trace.output
    assert torch.equal(*same.probabilities)
    for switch in [*list(any_model.switches)[:8], list(any_model.switches)[-1]]:
        edits = without(any_model.switches, [switch])
        assert not torch.equal(*what_if.compare(any_model, trace, edits).probabilities), switch
        assert any_model.run("the cat", edits=edits) == any_model.run("the cat", edits=dict(edits)), switch


def test_removing_heads_equals_zeroing_their_output_weights(pocket):
    trace = pocket.run(CAT)
    edited = pocket.run(CAT, edits=without(pocket.switches, ["encoder.0.self_attention.head1"]))
    w_o = pocket.network.encoder.layers[0].self_attention.w_o
    expected = trace["encoder.0.self_attention.heads"][:, 0] @ w_o.weight[:, :2].T + w_o.bias
    torch.testing.assert_close(edited["encoder.0.self_attention.output"], expected)


@only("pocket", "bert", "t5", "qwen3", "classifier")
def test_the_batched_sweep_equals_removing_one_head_at_a_time(any_model, monkeypatch):
    monkeypatch.setattr(varying, "TOKENS_A_BATCH", 40)
    trace = any_model.run("the cat saw", max_new_tokens=3)
    running, pieces = sweep.Sweep(), what_if.head_sweep(any_model, trace)
    while not running.finished(pieces):
        running.go_on(pieces)
    assert [effect.head for effect in running.found] == trace.heads()
    for head, harm, _ in running.found[::3]:
        edits = without(any_model.switches, [head_switch(head)])
        before, after = what_if.compare(any_model, trace, edits).probabilities.log()
        assert harm == pytest.approx(float((before - after).mean()), abs=1e-4)
    monkeypatch.setattr(sweep, "MAX_SECONDS", -1)
    assert sweep.Sweep().finished(pieces)


def test_an_overflow_is_traced_to_its_first_step(model, trace):
    result = what_if.compare(model, trace, {"encoder.input": lambda x: x * 1e30})
    assert result.overflow == "encoder.0.self_attention.scores"
    assert what_if.compare(model, trace, without(model.switches, ["positions"])).overflow is None


def test_long_texts_are_refused():
    assert "limit is 160" in Screen("what_if", text="猫" * 200, target="cat").problems[0]
