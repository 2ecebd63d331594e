"""The lens, attribution and patching, against `transformers` and Captum."""

import copy
import random

import numpy as np
import pandas as pd
import pytest
import torch
from captum.attr import IntegratedGradients

import transformer
from tests.checkpoint_makers import save_tiny
from transformer import InputError
from transformer.running import varying


@pytest.fixture(scope="module")
def gpt2(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpt2")
    return save_tiny("gpt2", folder), transformer.load(folder)


def test_the_lens_runs_from_the_input_to_the_real_output(any_model):
    trace = any_model.run("the cat saw")
    lens, config = trace.lens(), any_model.config
    sublayers = 3 if config.encoder_layers and config.decoder_layers else 2
    assert len(lens) == 1 + sublayers * (config.decoder_layers or config.encoder_layers)
    first, *_, last = lens
    assert "input" in first
    assert torch.equal(lens[last], trace["probabilities"])
    torch.testing.assert_close(trace.probe(last)["probabilities"], trace["probabilities"])
    torch.testing.assert_close(trace.probe(first, 0)["probabilities"][0, 0], lens[first][0, 0])
    assert lens._repr_html_().count("<tr>") == len(lens) + 1


def test_the_lens_equals_that_on_the_hidden_states_of_transformers(gpt2):
    reference, model = gpt2
    trace = model.run("the cat", max_new_tokens=0)
    with torch.no_grad():
        states = reference(torch.tensor([trace.target_ids]), output_hidden_states=True).hidden_states
        for name, state in zip(("decoder.input", "decoder.0.feed_forward.residual"), states, strict=False):
            expected = reference.lm_head(reference.transformer.ln_f(state)).softmax(dim=-1)
            torch.testing.assert_close(trace.lens()[name], expected)


@pytest.mark.parametrize("family", ["gpt2", "t5", "bert", "llama"])
def test_attribution_equals_captums_on_the_model_of_transformers(family, tmp_path):
    reference, model = save_tiny(family, tmp_path), transformer.load(tmp_path)
    target = None if family == "bert" else " dog"
    trace, ours = model.run("the cat saw", target), model.attribute("the cat saw", target)
    table = reference.get_input_embeddings().weight.detach()
    embeddings = table[trace.source_ids or trace.target_ids][None]
    written = trace.transcript.following.ids or trace["logits"][0].argmax(dim=-1).tolist()
    assert ours.shape == (len(written), embeddings.shape[1])

    def log_p(x, position):
        fed = {"decoder_input_ids": torch.tensor([trace.target_ids] * len(x))} if family == "t5" else {}
        return reference(inputs_embeds=x, **fed).logits[:, position].log_softmax(dim=-1)

    start = table.mean(dim=0).expand_as(embeddings) * (family in ("t5", "llama"))
    for position in (1, len(written) - 1):
        theirs = IntegratedGradients(log_p).attribute(embeddings, start, written[position], position, n_steps=32)
        torch.testing.assert_close(ours[position], theirs[0].sum(dim=-1).float(), atol=2e-3, rtol=2e-3)


def test_the_parts_add_up_and_the_cat_comes_from_its_character(model, trace):
    parts = model.attribute("我有一只猫。", points=200)
    row = trace.transcript.following.labels.index("cat")
    assert trace.source_tokens[parts[row].argmax()] == "猫"
    blank = model.run("我有一只猫。", trace.output, edits={"encoder.embedding": torch.zeros_like})
    cell = (0, row, trace.transcript.following.ids[row])
    rise = trace["probabilities"][cell].log() - blank["probabilities"][cell].log()
    assert parts[row].sum().item() == pytest.approx(rise.item(), abs=0.05)
    assert "<th>猫</th>" in parts._repr_html_()
    assert type(parts * 2) is torch.Tensor
    assert torch.equal(copy.deepcopy(parts), parts)
    assert all(weight.grad is None for weight in model.network.parameters())


def test_patching_equals_hooks_on_the_model_of_transformers(gpt2):
    reference, model = gpt2
    prompts = ("".join(random.Random(seed).choices("abcdxyz019.,;!?QZ", k=4)) for seed in range(200))
    choices = {model.run(text, max_new_tokens=1).target_ids[-1]: text for text in prompts}
    texts = list(choices.values())[:2]
    own, donor = (torch.tensor([model.read(text)[1].ids]) for text in texts)
    table = model.patch(*texts)
    with torch.no_grad():
        plain, lent = reference(own), reference(donor, output_hidden_states=True)
        tokens = [each.logits[0, -1].argmax() for each in (plain, lent)]
        start, goal = (each.logits[0, -1, tokens[1]] - each.logits[0, -1, tokens[0]] for each in (plain, lent))
        for position in range(own.shape[1]):

            def borrow(_, arguments, position=position):
                arguments[0][:, position] = lent.hidden_states[1][:, position]

            with reference.transformer.h[1].register_forward_pre_hook(borrow):
                logits = reference(own).logits[0, -1]
            expected = (logits[tokens[1]] - logits[tokens[0]] - start) / (goal - start)
            assert table.loc["decoder.0.feed_forward.residual", position] == pytest.approx(expected.item(), abs=1e-3)


def test_every_patch_equals_an_edited_run(model, monkeypatch):
    monkeypatch.setattr(varying, "TOKENS_A_BATCH", 40)
    texts = "我有一只猫。", "我有一只狗。"
    table = model.patch(*texts)
    own, donor = (model.run(text, "I have a") for text in texts)
    cat, dog = (each["logits"][0, 3].argmax() for each in (own, donor))
    assert table.attrs["choices"] == ["cat", "dog"]
    assert table.shape == (7 + 10, 7)

    def lead(trace):
        return (trace["logits"][0, 3, dog] - trace["logits"][0, 3, cat]).item()

    for step in table.index:
        at = 4 if step.startswith("encoder") else 3
        edit = {step: lambda x, step=step, at=at: x.index_copy(1, torch.tensor([at]), donor[step][:, at, None])}
        moved = (lead(model.run(texts[0], "I have a", edits=edit)) - lead(own)) / (lead(donor) - lead(own))
        assert table.loc[step, at] == pytest.approx(moved, abs=1e-3), step
    assert table.loc["encoder.input"].tolist() == pytest.approx([0, 0, 0, 0, 1, 0, 0], abs=1e-3)
    assert table.iloc[-1, 4:].isna().all()
    assert isinstance(table, pd.DataFrame)
    assert table._repr_html_().count("<table>") == 2


@pytest.mark.parametrize(
    ("donor", "options", "message"),
    [
        ("我有一只大猫。", {}, "has 7 .* the other 8"),
        ("我有一只猫。", {}, "writes the same"),
        ("我有一只狗。", {"steps": ["encoder.0"]}, "encoder.input|encoder.0"),
    ],
)
def test_a_patch_that_has_no_meaning_is_refused(model, donor, options, message):
    with pytest.raises(InputError, match=message):
        model.patch("我有一只猫。", donor, **options)


def test_what_people_try_in_python_gets_a_short_answer(model, trace, tmp_path):
    why = trace.explain("logits", (0, 1, 5))
    assert len(repr(why)) < 250
    assert repr(why).startswith("logits[0, 1, 5] = ")
    assert float(str(why).split(" = ")[-1].replace("−", "-")) == pytest.approx(why.value, rel=0.01)
    weight = why.operands[1]
    assert trace[weight.name][weight.index] == weight.value
    trace[weight.name].zero_()
    assert model.network.embedding.weight.any()
    with pytest.raises(InputError, match="one text"):
        model.run(["a", "b"])
    trace.save(tmp_path / "cat.safetensors")
    for name in (tmp_path / "cat.safetensors", "cat.safetensors"):
        with pytest.raises(InputError, match="load_trace"):
            transformer.load(name)
    with pytest.raises(InputError):
        transformer.load_trace(tmp_path / "cat.safetensors").lens()


def test_anybodys_attention_is_taken_as_it_comes(gpt2):
    layers = gpt2[0](torch.tensor([[1, 2, 3]]), output_attentions=True).attentions
    for weights, count in [
        (layers, 8),
        (layers[0], 4),
        (layers[0][0].bfloat16(), 4),
        (np.eye(3), 1),
        ([[1, 0, 0]] * 3, 1),
    ]:
        assert len(transformer.show_attention(weights, list("abc")).trace.heads()) == count
    view = transformer.show_attention(np.full((2, 3), 0.25), ["<b>", "y"], key_tokens=list("abc"))
    assert "<td>&lt;b&gt;</td><td>0.25</td>" in view._repr_html_()


@pytest.mark.parametrize(
    ("weights", "tokens", "message"),
    [
        (np.ones(3), "abc", r"shape \[3\]"),
        ((torch.ones(2, 4, 3, 3),) * 2, ["a"] * 3, r"shape \[2, 2, 4, 3, 3\]"),
        (np.ones((2, 3)), ["a"] * 3, r"shape \[2, 3\], but there are 3 tokens"),
        (np.ones((3, 3)), "a b c", "list of strings"),
        (-np.ones((1, 1)), ["a"], "after the softmax"),
        ([torch.ones(2, 2), torch.ones(3, 3)], ["a"], "of one shape"),
        (None, ["a"], "shape"),
    ],
)
def test_wrong_attention_is_named(weights, tokens, message):
    with pytest.raises(InputError, match=message):
        transformer.show_attention(weights, tokens)
