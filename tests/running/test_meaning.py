"""The lens, attribution and patching, against `transformers` and Captum."""

import copy
import random
import warnings

import pandas as pd
import pytest
import torch
from captum.attr import IntegratedGradients

import transformer
from tests.checkpoint_makers import save_tiny
from tests.some_models import only
from transformer import InputError
from transformer.running import attribution, varying

CAT, DOG = "我有一只猫。", "我有一只狗。"


@pytest.fixture(scope="module")
def gpt2(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpt2")
    return save_tiny("gpt2", folder), transformer.load(folder)


@only("zh-en", "bert", "t5", "llama", "classifier")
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


@pytest.mark.filterwarnings("ignore:Integrated Gradients")
@pytest.mark.parametrize(
    ("family", "target", "against"),
    [
        ("gpt2", " dog", None),
        ("t5", " dog", None),
        ("bert", "dog", "cat"),
        ("llama", " dog", 7),
        ("classifier", [1], 0),
    ],
)
def test_attribution_equals_captums_on_the_model_of_transformers(family, target, against, tmp_path):
    reference, model = save_tiny(family, tmp_path), transformer.load(tmp_path)
    text = "the [MASK] saw" if family == "bert" else "the cat saw"
    trace = model.run(text, target if model.config.decoder_layers else None)
    ours = model.attribute(text, target, against, points=32)
    read = trace.source_ids or trace.target_ids
    table = reference.get_input_embeddings().weight.detach()
    embeddings = table[read][None]
    assert ours.shape == (trace["logits"].shape[1], len(read))
    if family == "bert":
        against, rows = (
            model.vocabulary.tokenizer.token_to_id(against),
            {2: model.vocabulary.tokenizer.token_to_id(target)},
        )
    else:
        written = trace.transcript.following.ids or target
        rows = {position: written[position] for position in (len(written) // 2, len(written) - 1)}

    def score(x, position):
        fed = {"decoder_input_ids": torch.tensor([trace.target_ids] * len(x))} if family == "t5" else {}
        logits = reference(inputs_embeds=x, **fed).logits
        logits = logits if family == "classifier" else logits[:, position]
        return logits.log_softmax(dim=-1) if against is None else logits - logits[:, against, None]

    kept = torch.tensor([token in model.vocabulary.special for token in read])[:, None]
    start = torch.where(kept, embeddings, table.mean(dim=0) * (family in ("t5", "llama")))
    for position, token in rows.items():
        theirs = IntegratedGradients(score).attribute(embeddings, start, token, position, n_steps=32)
        expected = theirs[0].sum(dim=-1).float()
        assert expected.any()
        torch.testing.assert_close(ours[position], expected, atol=2e-3 * expected.abs().max(), rtol=0)


def rises(model, text, target):
    """Of ln p at each position, between two ordinary runs: one with all but the control tokens blank, and one whole."""
    whole = model.run(text, target)
    read = whole.transcript.source or whole.transcript.target
    blank = model.network.embedding.weight.mean(dim=0) * (model.config.positions == "none")
    edit = {f"{whole.stacks[0]}.embedding": lambda x: torch.where(torch.tensor(read.control)[:, None], x, blank)}
    tokens = torch.tensor(whole.transcript.following.ids or whole["logits"][0].argmax(dim=-1).tolist())[:, None]
    after, before = (
        each["logits"][0].log_softmax(dim=-1).gather(1, tokens)[:, 0]
        for each in (whole, model.run(text, target, edits=edit))
    )
    return (after - before).tolist()


@pytest.mark.filterwarnings("error:Integrated Gradients")
def test_the_parts_add_up_and_the_cat_comes_from_its_character(model, trace):
    parts = model.attribute(CAT)
    assert parts.sum(dim=1).tolist() == pytest.approx(rises(model, CAT, trace.output), rel=0.05, abs=0.05)
    assert trace.source_tokens[parts[3].argmax()] == "猫"
    assert not parts[:, -1].any()  # the end token
    assert "<th>猫</th>" in parts._repr_html_()
    assert type(parts * 2) is torch.Tensor
    assert torch.equal(copy.deepcopy(parts), parts)
    assert all(weight.grad is None for weight in model.network.parameters())


@pytest.mark.hub
@pytest.mark.filterwarnings("error:Integrated Gradients")
def test_not_and_bad_lead_on_a_real_sentiment_model():
    model = transformer.load("distilbert/distilbert-base-uncased-finetuned-sst-2-english")
    text = "The film was not bad at all."
    parts, reversed_ = model.attribute(text), model.attribute(text, "negative", against="positive")
    assert parts.sum(dim=1).tolist() == pytest.approx(rises(model, text, None), rel=0.05)
    for row in (parts[0], -reversed_[0]):
        assert {parts.read[at] for at in row.topk(2).indices} == {"not", "bad"}


@pytest.mark.hub
@pytest.mark.parametrize("name", ["distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_the_parts_add_up_on_real_language_models(name):
    model, text = transformer.load(name), "The capital of France is"
    trace = model.run(text, " Paris")
    integral = attribution.integrate(model.network, trace, attribution.Explained(4, trace.target_ids[5]))
    assert integral.converged
    assert integral.parts.sum().item() == pytest.approx(rises(model, text, " Paris")[4], rel=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_refining_finds_a_jump_wherever_it_is(seed):
    middle = random.Random(seed).uniform(0.1, 0.9)

    def measure(along):
        jump = (2000 * (along - middle)).sigmoid()
        return 5 * jump + along, torch.stack([5 * 2000 * jump * (1 - jump), torch.ones_like(along)], dim=1)

    integral = attribution.refined(measure, 100)
    assert integral.converged
    assert integral.parts.tolist() == pytest.approx([5, 1], rel=0.06)
    assert not attribution.refined(measure, 18).converged


def test_too_few_points_give_a_warning_and_enough_give_none(model):
    with pytest.warns(RuntimeWarning, match="did not converge.*“cat”"):
        model.attribute(CAT, points=1)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        model.attribute(CAT, points=32)


@pytest.mark.filterwarnings("ignore:Integrated Gradients")
def test_why_this_and_not_that_is_the_difference_of_two_explanations(model):
    cat, dog = (model.attribute(CAT, f"I have a {word}", points=16)[3] for word in ("cat", "dog"))
    contrast = model.attribute(CAT, "I have a cat", against="dog", points=16)
    torch.testing.assert_close(contrast[3], cat - dog, atol=1e-4, rtol=1e-4)
    assert "<th>cat − dog</th>" in contrast._repr_html_()
    with pytest.raises(InputError, match=r"one token.* a \| dog"):
        model.attribute(CAT, against="a dog")


@only("classifier")
def test_a_label_is_chosen_by_its_name(any_model):
    names = [any_model.spell([label]) for label in range(2)]
    by_name = any_model.attribute("the cat", f" {names[1].upper()} ", names[0])
    assert by_name.any()
    torch.testing.assert_close(by_name, -any_model.attribute("the cat", [0], 1))
    assert any_model.attribute("a", pair="b").read == any_model.run("a", pair="b").source_tokens
    with pytest.raises(InputError, match=f"labels: {names[0]}"):
        any_model.attribute("the cat", "maybe")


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


def test_patching_heads_with_chosen_answers_equals_hooks_on_the_model_of_transformers(gpt2):
    reference, model = gpt2
    texts, (answer, against) = ("abcd", "axcd"), (model.vocabulary.tokenizer.token_to_id(each) for each in "yz")
    table = model.patch(*texts, "heads", answer="y", against="z")
    assert (table.shape, table.columns.name) == ((2, 4), "head")

    @torch.no_grad()
    def lead(text, mixing, hook):
        with mixing.register_forward_pre_hook(lambda _, arguments: hook(arguments[0].unflatten(-1, (4, -1)))):
            logits = reference(torch.tensor([model.read(text)[1].ids])).logits[0, -1]
        return (logits[answer] - logits[against]).item()

    for layer, block in enumerate(reference.transformer.h):
        seen = []
        start, goal = (lead(text, block.attn.c_proj, seen.append) for text in texts)
        for head in range(4):

            def borrow(heads, head=head, lent=seen[1]):
                heads[:, :, head] = lent[:, :, head]

            expected = (lead(texts[0], block.attn.c_proj, borrow) - start) / (goal - start)
            assert table.loc[f"decoder.{layer}.self_attention.heads", head] == pytest.approx(expected, abs=1e-3)
    assert table._repr_html_().count("<tr>") == 3


def test_chosen_answers_are_compared_where_a_translation_has_one(model):
    """The outputs part at their first token already."""
    pair = model.contrast(CAT, "他有一只狗。", answer="dog")
    assert (pair.position, pair.labels, pair.own.target_tokens) == (3, ["cat", "dog"], ["<s>", "He", "has", "a"])
    assert model.contrast(CAT, "他有一只狗。", "dog", "cat").donor.target_tokens == ["<s>", "I", "have", "a"]
    assert model.contrast(CAT, "他有一只狗。").labels == ["I", "He"]
    assert model.patch(CAT, DOG, "encoder.input", "cat", "dog").equals(model.patch(CAT, DOG, "encoder.input"))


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
        (DOG, {"steps": ["encoder.0"]}, "encoder.input|encoder.0"),
        (DOG, {"steps": ["encoder.input", "encoder.0.self_attention.heads"]}, "either heads or positions"),
        (DOG, {"answer": "cat", "against": " cat"}, "same token"),
        (DOG, {"answer": "饕"}, "one token"),
        (DOG, {"answer": 10**6}, "whole number"),
        (CAT, {"answer": "cat", "against": "dog"}, "no change to trace"),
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
