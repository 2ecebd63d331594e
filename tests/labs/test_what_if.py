import pytest
import torch

from transformer import InputError
from transformer.labs import what_if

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
    edited = model.run(CAT, edits=what_if.without(trace, switches))
    torch.testing.assert_close(edited[step], edited[equals])
    assert not torch.allclose(trace[step], trace[equals])
    limited = model.run(CAT, edits=what_if.without(trace, switches), max_new_tokens=6 + what_if.SPARE_TOKENS)
    assert what_if.compare(model, trace, switches, ()).outputs == (trace.output, limited.output)


def test_every_switch_works_on_every_model(any_model):
    trace = any_model.run("the cat")
    same = what_if.compare(any_model, trace, (), ())
    assert same.outputs[0] == same.outputs[1]
    assert torch.equal(*same.probabilities)
    for switch in [*what_if.whole_model_switches(trace), *what_if.single_parts(trace)[:5]]:
        assert not torch.equal(*what_if.compare(any_model, trace, [switch], ()).probabilities), switch


def test_removing_heads_equals_zeroing_their_output_weights(pocket):
    trace = pocket.run(CAT)
    edited = pocket.run(CAT, edits=what_if.without(trace, heads=[what_if.Head("encoder", 0, 1)]))
    w_o = pocket.network.encoder.layers[0].self_attention.w_o
    expected = trace["encoder.0.self_attention.heads"][:, 0] @ w_o.weight[:, :2].T + w_o.bias
    torch.testing.assert_close(edited["encoder.0.self_attention.output"], expected)


def test_the_sweep_measures_the_rise_in_loss(model, trace, monkeypatch):
    effects = list(what_if.sweep(model, trace))
    worst = max(effects, key=lambda effect: effect.harm)
    probabilities = what_if.compare(model, trace, (), [worst.head]).probabilities.log()
    assert (len(effects), worst.harm) == (
        36,
        pytest.approx(float((probabilities[0] - probabilities[1]).mean()), abs=1e-4),
    )
    monkeypatch.setattr(what_if, "MAX_SWEEP_SECONDS", -1)
    assert list(what_if.sweep(model, trace)) == []


def test_an_overflow_is_traced_to_its_first_step(model, trace):
    result = what_if.compare_edits(model, trace, {"encoder.input": lambda x: x * 1e30})
    assert result.overflow == "encoder.0.self_attention.scores"
    assert what_if.compare(model, trace, ["positions"], ()).overflow is None


def test_long_texts_are_refused(model):
    with pytest.raises(InputError, match="limit is 160"):
        what_if.compare(model, model.run("猫" * 200, "cat"), (), ())
