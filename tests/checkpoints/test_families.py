"""Pretrained families against `transformers`."""

import re
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load, save_file

import transformer
from tests.checkpoint_makers import VOCAB_SIZE, save_tiny
from tests.screens import EVERY_PART, Screen
from tests.sentences import AWKWARD
from transformer.analysis import heads
from transformer.embed import hosting, result_cache
from transformer.model.config import Config
from transformer.model.network import Transformer
from transformer.text.vocabulary import TokenizerOptions
from transformer.topics.attention.find_head import CLASSICS

TEXT = "the cat saw the dog, and the dog saw a cat in 2020."
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
LLAMA_3 = {"rope_type": "llama3", "rope_theta": 30.0, "factor": 8.0, "original_max_position_embeddings": 40} | {
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
}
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
    ("llama", {"architecture": "LlamaModel"}),
    ("llama", {"rope_parameters": LLAMA_3}),
    ("qwen2", {}),
    ("qwen2", {"tie_word_embeddings": True, "num_key_value_heads": 4}),
    ("qwen3", {}),
    ("qwen3", {"attention_bias": True, "rope_parameters": LLAMA_3}),
    ("roberta", {"hidden_act": "relu", "type_vocab_size": 1}),
    ("roberta", {"tie_word_embeddings": False}),
    ("xlm-roberta", {}),
    ("xlm-roberta", {"architecture": "XLMRobertaForSequenceClassification", "num_labels": 5}),
    ("distilbert", {}),
    ("distilbert", {"tie_word_embeddings": False, "sinusoidal_pos_embds": True, "activation": "relu"}),
    ("distilbert", {"architecture": "DistilBertForSequenceClassification"}),
    ("classifier", {}),
    ("bert", {"architecture": "BertForSequenceClassification", "num_labels": 1, "problem_type": "regression"}),
    ("roberta", {"architecture": "RobertaForTokenClassification", "num_labels": 5}),
    ("distilbert", {"architecture": "DistilBertForTokenClassification"}),
]


@torch.no_grad()
def assert_agrees(trace, reference, logits_within, **more):
    ids = {"input_ids": torch.tensor([trace.source_ids or trace.target_ids])} | more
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
    else:
        torch.testing.assert_close(trace["logits"].view_as(theirs.logits), theirs.logits, atol=logits_within, rtol=0)


@pytest.mark.parametrize(("family", "settings"), VARIED)
def test_tiny_checkpoints(family, settings, tmp_path):
    reference = save_tiny(family, tmp_path, **settings)
    model = transformer.load(tmp_path)
    trace = model.run(TEXT, TEXT if model.config.decoder_layers else None)
    assert_agrees(trace, reference, 1e-4)
    assert_explained(trace, [step for step in trace if ".0." not in step])
    assert not model.unused_parts or "pooler.dense" in model.unused_parts


def assert_explained(trace, steps):
    for step in steps:
        index = tuple(size * 2 // 3 for size in trace[step].shape)
        assert trace.explain(step, index).value == pytest.approx(float(trace[step][index]), rel=1e-3, abs=1e-3), step


@pytest.mark.parametrize("family", ["gpt2", "bert", "roberta", "distilbert", "t5"])
@pytest.mark.parametrize("stored", ["another head", "the other name"])
def test_tied_weights_however_they_are_stored(family, stored, tmp_path):
    reference = save_tiny(family, tmp_path, tie_word_embeddings=True)
    weights = load((tmp_path / "model.safetensors").read_bytes())
    table = next(name for name, each in weights.items() if each.shape == (VOCAB_SIZE, 24))
    head = next(
        f"{name}.weight" for name, each in reference.named_modules() if each is reference.get_output_embeddings()
    )
    weights[head] = weights[table].flip(0) if stored == "another head" else weights.pop(table)
    save_file(weights, tmp_path / "model.safetensors", {"format": "pt"})
    reference = type(reference).from_pretrained(tmp_path, attn_implementation="eager")
    model = transformer.load(tmp_path)
    assert_agrees(model.run(TEXT, TEXT if model.config.decoder_layers else None), reference, 1e-4)


def test_a_classifiers_label_is_its_output_and_is_scored_and_attributed(tmp_path):
    reference, model = save_tiny("classifier", tmp_path), transformer.load(tmp_path)
    trace = model.run(TEXT, "So So", backward=True)
    theirs = reference(torch.tensor([trace.source_ids]), labels=torch.tensor([1]))
    assert trace.output == reference.config.id2label[theirs.logits.argmax().item()]
    assert trace["loss"].item() == pytest.approx(theirs.loss.item(), abs=1e-4)
    assert model.attribute(TEXT).shape == (1, len(trace.source_ids))
    with pytest.raises(transformer.InputError, match="labels: sad"):
        model.run(TEXT, "angry", backward=True)


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_a_pair_of_sentences(family, tmp_path):
    import transformers

    reference, model = save_tiny(family, tmp_path), transformer.load(tmp_path)
    theirs = transformers.AutoTokenizer.from_pretrained(tmp_path)("the cat", "a dog saw", return_tensors="pt")
    trace = model.run("the cat", pair="a dog saw")
    assert trace.source_ids == theirs.input_ids[0].tolist()
    assert_agrees(trace, reference, 1e-4, **theirs)


def test_a_head_that_picks_many_labels_is_named_and_not_run(tmp_path):
    save_tiny("bert", tmp_path, "BertForSequenceClassification", problem_type="multi_label_classification")
    model = transformer.load(tmp_path)
    assert "classifier" in model.unused_parts
    assert "logits" not in model.run(TEXT)


@pytest.mark.parametrize("scoring", ["scaled", "unscaled", "relative", "rotary"])
def test_variations_combine(scoring):
    """Grouped keys equal ungrouped ones that repeat."""
    config = Config(15, 8, 4, 8, 1, 1, self_attention=scoring, normed_heads=True, head_width=4, key_value_heads=2)
    torch.manual_seed(0)
    grouped, plain = Transformer(config).eval(), Transformer(replace(config, key_value_heads=None)).eval()
    plain.load_state_dict(
        {
            name: each.unflatten(0, (2, 4)).repeat_interleave(2, 0).flatten(0, 1)
            if re.search(r"w_[kv]\.", name)
            else each
            for name, each in grouped.state_dict().items()
        }
    )
    pocket = transformer.load("pocket")
    one, other = (replace(pocket, network=each).run("我有一只猫", "I have", backward=True) for each in (grouped, plain))
    torch.testing.assert_close(one["logits"], other["logits"])
    assert_explained(one, one)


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
        ("FacebookAI/roberta-base", "MaskedLM", "The capital of France is <mask>.", "Paris"),
        ("FacebookAI/xlm-roberta-base", "MaskedLM", "The capital of France is <mask>.", "Paris"),
        (SENTIMENT, "SequenceClassification", "This film is not bad at all.", "POSITIVE"),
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
        assert tokens.ids == tokenizer(each).input_ids or model.vocabulary.controls_in(each), each
        assert not set("�Ġ▁") & set("".join(tokens.labels))
    trace = model.run(text)
    assert trace.output.startswith(output)
    assert_agrees(trace, reference, 2e-3)
    assert_explained(trace, ["logits"])
    if model.config.positions == "none":  # rotary and relative positions are computed, and far ones differently
        assert_agrees(model.run(TEXT * 10, max_new_tokens=2), reference, 2e-3)
    typed = AWKWARD["markup"] + " and ".join(list(model.vocabulary.special.values())[:4])
    assert model.reading(TokenizerOptions(True)).vocabulary.encode(typed).ids == tokenizer(typed).input_ids
    if tokenizer.chat_template:
        turn = tokenizer.apply_chat_template([{"role": "user", "content": text}], add_generation_prompt=True)
        assert model.run(text, max_new_tokens=0, chat=True).target_ids == turn["input_ids"]


@pytest.mark.hub
@pytest.mark.parametrize(
    ("name", "kind", "texts", "output"),
    [
        (
            RERANKER,
            "Sequence",
            ["How many people live in Berlin?", "Berlin has 3.5 million inhabitants."],
            r"[5-9]\.\d+",
        ),
        ("dslim/bert-base-NER", "Token", ["Anna lives in Berlin."], "B-PER O O B-LOC O"),
    ],
)
def test_real_task_heads(name, kind, texts, output):
    import transformers

    model, theirs = (
        transformer.load(name),
        transformers.AutoTokenizer.from_pretrained(name)(*texts, return_tensors="pt"),
    )
    reference = getattr(transformers, f"AutoModelFor{kind}Classification").from_pretrained(
        name, attn_implementation="eager"
    )
    trace = model.run(texts[0], pair=[*texts, None][1])
    assert [trace.source_ids] == theirs.input_ids.tolist()
    assert_agrees(trace, reference, 1e-4, **theirs)
    assert re.fullmatch(output, trace.output)


@pytest.mark.hub
@pytest.mark.parametrize("name", [SENTIMENT, "google-t5/t5-small"])
def test_every_page_with_a_real_checkpoint(name, monkeypatch):
    model = transformer.load(name)
    monkeypatch.setitem(hosting.OFFERED, name, model)
    for page, part in EVERY_PART:
        screen = Screen(page, part=part, model=name, text="Good dog")
        assert all(name in problem or part == "patch" for problem in screen.problems), (page, part)
        assert screen.answer["body"]["children"], (page, part)
    result_cache.RESULTS.forget(model)


def test_every_page_with_a_decoder_that_has_no_output_layer(tmp_path, monkeypatch):
    save_tiny("llama", tmp_path, "LlamaModel")
    monkeypatch.setitem(hosting.OFFERED, str(tmp_path), transformer.load(tmp_path))
    for page, part in EVERY_PART:
        screen = Screen(page, part=part, model=tmp_path, text="the cat", step="decoder.output")
        assert "only reads" in screen.words
        assert all("output layer" in problem for problem in screen.problems)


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
