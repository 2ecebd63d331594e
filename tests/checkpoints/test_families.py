"""Pretrained families against `transformers`."""

import pytest
import torch

import transformer
from tests.checkpoint_makers import save_tiny
from tests.sentences import AWKWARD
from transformer.labs import heads
from transformer.views.sections.find_head import CLASSICS

TEXT = "the cat saw the dog, and the dog saw a cat in 2020."

VARIED = [
    ("bert", {}),
    ("bert", {"hidden_act": "relu", "layer_norm_eps": 1e-3, "type_vocab_size": 1, "tie_word_embeddings": False}),
    ("bert", {"architecture": "BertModel", "dtype": torch.float16}),
    ("bert", {"architecture": "BertForSequenceClassification"}),
    ("gpt2", {}),
    ("gpt2", {"n_inner": 17, "activation_function": "gelu", "scale_attn_weights": False, "tie_word_embeddings": False}),
    ("gpt2", {"architecture": "GPT2Model", "shard": "20KB"}),
    ("t5", {}),
    ("t5", {"feed_forward_proj": "relu", "relative_attention_num_buckets": 8, "relative_attention_max_distance": 20}),
    ("t5", {"feed_forward_proj": "gated-silu", "num_decoder_layers": 3, "tie_word_embeddings": False}),
    ("t5", {"architecture": "T5EncoderModel"}),
    ("llama", {}),
    ("llama", {"num_key_value_heads": 1, "head_dim": 10, "attention_bias": True, "mlp_bias": True}),
    ("llama", {"rope_theta": 50.0, "tie_word_embeddings": True, "dtype": torch.bfloat16, "shard": "10KB"}),
]


@torch.no_grad()
def assert_agrees(trace, reference, logits_within):
    ids = {"input_ids": torch.tensor([trace.source_ids or trace.target_ids])}
    if trace.source_ids and trace.target_ids:
        theirs = reference(**ids, decoder_input_ids=torch.tensor([trace.target_ids]), output_attentions=True)
        attentions = {
            "encoder.{}.self_attention": theirs.encoder_attentions,
            "decoder.{}.self_attention": theirs.decoder_attentions,
            "decoder.{}.cross_attention": theirs.cross_attentions,
        }
    else:
        theirs = reference(**ids, output_attentions=True)
        attentions = {f"{'encoder' if trace.source_ids else 'decoder'}.{{}}.self_attention": theirs.attentions}
    expected = {
        f"{name.format(n)}.weights": each for name, layers in attentions.items() for n, each in enumerate(layers)
    }
    assert set(expected) == {name for name in trace if name.endswith(".weights")}
    for name, weights in expected.items():
        torch.testing.assert_close(trace[name], weights, atol=1e-4, rtol=0)
    if "last_hidden_state" in theirs:
        last = "decoder.output" if trace.target_ids else "encoder.output"
        torch.testing.assert_close(trace[last], theirs.last_hidden_state, atol=logits_within, rtol=0)
    elif "logits" in trace:
        torch.testing.assert_close(trace["logits"], theirs.logits, atol=logits_within, rtol=0)


@pytest.mark.parametrize(("family", "settings"), VARIED)
def test_tiny_checkpoints(family, settings, tmp_path):
    reference = save_tiny(family, tmp_path, **settings)
    model = transformer.load(tmp_path)
    assert_agrees(model.run(TEXT, TEXT if model.config.decoder_layers else None), reference, 1e-4)
    assert ("classifier" in model.unused_parts) == ("Classification" in settings.get("architecture", ""))


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_older_vocabulary_files(family, tmp_path):
    save_tiny(family, tmp_path)
    usual = transformer.load(tmp_path)
    usual.vocabulary.tokenizer.model.save(str(tmp_path))
    (tmp_path / "tokenizer.json").unlink()
    assert transformer.load(tmp_path).run(TEXT).transcript == usual.run(TEXT).transcript


def test_a_stack_that_the_model_lacks_is_empty(family_folders):
    bert, gpt2 = (transformer.load(family_folders[family]) for family in ("bert", "gpt2"))
    assert (bert.run("cat").target_ids, gpt2.run("cat").source_ids) == ([], [])
    with pytest.raises(transformer.InputError, match="no decoder"):
        bert.run("cat", target="dog")


@pytest.mark.hub
@pytest.mark.parametrize(
    ("name", "kind", "text", "output"),
    [
        ("google-bert/bert-base-uncased", "MaskedLM", "The capital of France is [MASK].", "paris"),
        ("google-bert/bert-base-chinese", "MaskedLM", "中国的首都是北[MASK]。", "京"),
        ("distilbert/distilgpt2", "CausalLM", "One, two, three, four,", " five"),
        ("google-t5/t5-small", "Seq2SeqLM", "translate English to German: I have a cat.", "Ich habe eine Katze."),
        ("google/flan-t5-small", "Seq2SeqLM", "translate English to German: I have a cat.", "Ich habe"),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", "CausalLM", "The capital of France is", " Paris"),
    ],
)
def test_real_checkpoints(name, kind, text, output):
    import transformers

    model, tokenizer = transformer.load(name), transformers.AutoTokenizer.from_pretrained(name)
    reference = getattr(transformers, f"AutoModelFor{kind}").from_pretrained(
        name, dtype=torch.float32, attn_implementation="eager"
    )
    for each in (text, *AWKWARD.values(), "  Two  spaces,\nand a line break. ", "我們是朋友。"):
        tokens = model.vocabulary.encode(each)
        assert tokens.ids == tokenizer(each).input_ids, each
        assert not set("�Ġ▁") & set("".join(tokens.labels))
    trace = model.run(text)
    assert trace.output.startswith(output)
    assert_agrees(trace, reference, 2e-3)
    assert_agrees(model.run(TEXT * 10, max_new_tokens=2), reference, 2e-3)
    for step in [step for step in trace if ".1." in step] + ["logits", "probabilities"]:
        index = tuple(size // 2 for size in trace[step].shape)
        assert trace.explain(step, index).value == pytest.approx(float(trace[step][index]), rel=1e-3, abs=1e-3), step


@pytest.mark.hub
@pytest.mark.parametrize("name", CLASSICS)
def test_the_classic_example(name):
    text, pronoun, noun = CLASSICS[name]
    trace = transformer.load(name).run(text)
    cell = heads.one_cell(trace, "encoder", trace.source_tokens.index(pronoun), trace.source_tokens.index(noun))
    ranking = heads.ranked(trace, "encoder", cell)
    assert ranking[0][1] > 0.5 > 0.1 > ranking[len(ranking) // 2][1]
    if pronoun == "it":
        assert ranking[0] == (("encoder", 3, 10), pytest.approx(0.917, abs=1e-3))
