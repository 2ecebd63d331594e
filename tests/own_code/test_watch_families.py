"""What `watch` records, against the weights that `transformers` reports itself."""

import pytest
import torch

import transformer
from tests.own_code.families import tiny

NAMES = [
    "ViTForImageClassification", "WhisperForConditionalGeneration", "BartForConditionalGeneration",
    "LlamaForCausalLM", "MixtralForCausalLM", "T5ForConditionalGeneration", "GPT2LMHeadModel",
]  # fmt: skip


def own_weights(name):
    model, inputs, _ = tiny(name)
    output = model(**inputs, output_attentions=True)
    if "attentions" in output:
        return list(output.attentions)
    decoder = zip(output.decoder_attentions, output.cross_attentions, strict=True)
    return [*output.encoder_attentions, *(weights for layer in decoder for weights in layer)]


@pytest.mark.parametrize(
    ("name", "attention"),
    [*((name, way) for name in NAMES for way in ("eager", "sdpa")), ("BloomForCausalLM", "eager")],
)
def test_the_weights_are_the_models_own(name, attention):
    model, inputs, _ = tiny(name, attention)
    plain = model(**inputs).logits
    with transformer.watch(model) as seen:
        assert model(**inputs).logits.equal(plain)
    for found, expected in zip(seen.attention, own_weights(name), strict=True):  # a router's softmax is not among them
        torch.testing.assert_close(found.weights, expected)
        torch.testing.assert_close((found.scale * found.q @ found.k.mT + found.bias).softmax(-1), expected)
        assert found.scale == pytest.approx(1 if name.startswith("T5") else 8**-0.5)
        assert found.fused == (attention == "sdpa")
        assert "ttention" in type(model.get_submodule(found.name)).__name__
    norms = [path for path, module in model.named_modules() if type(module).__name__.endswith("Norm")]
    assert sorted(norm.name for norm in seen.norms) == sorted(norms)


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
def test_grouped_keys_and_rms_norms(attention):
    model, inputs, _ = tiny("LlamaForCausalLM", attention)
    with transformer.watch(model) as seen:
        hidden = model.model(inputs["input_ids"]).last_hidden_state
    first, last = seen.attention[0], seen.norms[-1]
    assert first.key_head == [0, 0, 1, 1]
    assert first.k.shape == first.v.shape == (2, 4, 7, 8)
    assert (first.bias.tril() == 0).all()
    assert (first.bias[..., 0, 1:] < -1e30).all()
    assert (last.kind, last.axes, last.eps) == ("rms", (2,), model.config.rms_norm_eps)
    torch.testing.assert_close(last.normalized, hidden)


def test_generation_is_recorded_a_token_at_a_time():
    model, inputs, _ = tiny("GPT2LMHeadModel")
    with transformer.watch(model) as seen:
        model.generate(inputs["input_ids"][:1], max_new_tokens=2, min_new_tokens=2)
    assert [each.weights.shape for each in seen.attention] == [(1, 4, 7, 7)] * 2 + [(1, 4, 1, 8)] * 2
