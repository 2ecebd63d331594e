"""Tokenizers and their settings, against those of `transformers`."""

import json

import pytest
import torch
from transformers import AutoTokenizer

import transformer
from tests.checkpoint_makers import save_tiny, tokenizer_of
from tests.checkpoints.test_families import assert_agrees
from tests.screens import Screen
from transformer import InputError
from transformer.embed import hosting

TEXTS = ["the cat saw", " The  Cat's 12\nsaw ", "我有一只猫。café", "a newword, the dog"]
ADDED = {"257": {"content": "<|im_start|>", "special": True}, "261": {"content": "newword"}}
TEMPLATE = """{% for message in messages %}
<|im_start|>{{ message.role }}
{{ message.content | trim }}{{ eos_token }}
{% endfor %}
{% if add_generation_prompt %}<|im_start|>assistant{% endif %}"""


@pytest.fixture
def checkpoint(tmp_path):
    def make(family, tokens=None, options=None, older=False, files=None, **settings):
        reference = save_tiny(family, tmp_path, tokens=tokens, **settings)
        if older:
            transformer.load(tmp_path).vocabulary.tokenizer.model.save(str(tmp_path))
            (tmp_path / "tokenizer.json").unlink()
        for name, content in ({"tokenizer_config.json": options or {}} | (files or {})).items():
            (tmp_path / name).write_text(json.dumps(content))
        return reference

    return make


@pytest.mark.parametrize(
    ("family", "setup"),
    [
        ("bert", {"options": {"word_tokenizer_type": "mecab", "tool": "mine"}}),
        ("bert", {"options": {"do_lower_case": False, "tokenize_chinese_chars": False}}),
        ("bert", {"older": True, "files": {"added_tokens.json": {"newword": tokenizer_of("bert").get_vocab_size()}}}),
        ("distilbert", {"options": {"tokenizer_class": "DistilBertTokenizerFast", "strip_accents": False}}),
        ("gpt2", {"options": {"add_prefix_space": True}}),
        ("gpt2", {"older": True, "options": {"add_bos_token": True}, "files": {"added_tokens.json": {"newword": 261}}}),
        ("gpt2", {"options": {"add_bos_token": True, "added_tokens_decoder": ADDED}}),
        ("roberta", {}),
        ("roberta", {"older": True, "options": {"add_prefix_space": True}}),
        ("xlm-roberta", {}),
        ("t5", {"options": {"extra_ids": 1}}),
        ("t5", {"tokens": "bert", "options": {"tokenizer_class": "BertTokenizer"}}),
        ("llama", {"options": {"tokenizer_class": "PreTrainedTokenizerFast"}}),
        ("llama", {"tokens": "llama2"}),
        ("llama", {"tokens": "llama2", "options": {"legacy": True, "tokenizer_class": "LlamaTokenizer"}}),
        (
            "llama",
            {"tokens": "llama2", "options": {"add_prefix_space": False, "tokenizer_class": "LlamaTokenizerFast"}},
        ),
        ("qwen2", {}),
        ("qwen3", {"options": {"tokenizer_class": "Qwen2Tokenizer"}}),
    ],
)
def test_ids_equal_those_of_transformers(checkpoint, tmp_path, family, setup):
    checkpoint(family, **setup)
    model, theirs = transformer.load(tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    for text in TEXTS:
        assert model.vocabulary.encode(text).ids == theirs(text).input_ids, text
    control = max(model.vocabulary.controls_in(" ".join(model.vocabulary.special.values())))
    typed = f"the {control} cat"
    trace = model.run(typed, max_new_tokens=0, control_tokens=True)
    assert (trace.source_ids or trace.target_ids) == theirs(typed).input_ids != model.vocabulary.encode(typed).ids


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tokenizer_class": "BertJapaneseTokenizer"}, "BertJapaneseTokenizer"),
        ({"tokenizer_class": "GPT2Tokenizer"}, "GPT2Tokenizer"),
        ({"fix_mistral_regex": True}, "fix_mistral_regex"),
        ({"cls_token": "<go>"}, "<go>"),
        ({"added_tokens_decoder": {"290": {"content": "newword"}}}, "newword"),
    ],
)
def test_other_tokenizers_are_refused_by_name(checkpoint, tmp_path, options, cause):
    checkpoint("bert", options=options)
    with pytest.raises(InputError, match=cause):
        transformer.load(tmp_path)


def test_a_chinese_gpt2_is_prompted_without_an_end_and_spells_without_spaces(checkpoint, tmp_path):
    checkpoint("gpt2", tokens="bert", tokenizer_class="BertTokenizer")
    model = transformer.load(tmp_path)
    trace = model.run("我有", "一只猫。")
    assert (trace.target_tokens, trace.output) == (["[CLS]", *"我有一只猫。"], "一只猫。")
    separator = model.vocabulary.tokenizer.token_to_id("[SEP]")
    assert model.run(
        "我有", edits={"logits": lambda x: x.index_fill(-1, torch.tensor(separator), 99)}
    ).transcript.finished


@pytest.mark.parametrize(("prompt", "target"), [("the cat", " saw"), ("the cat", "s"), ("the", "\n the")])
def test_a_target_continues_its_prompt_token_for_token(checkpoint, tmp_path, prompt, target):
    checkpoint("llama", tokens="llama2")
    trace = transformer.load(tmp_path).run(prompt, target)
    assert trace.target_ids == AutoTokenizer.from_pretrained(tmp_path)(prompt + target).input_ids


def test_the_decoder_starts_as_the_generation_config_says(checkpoint, tmp_path):
    checkpoint("t5", files={"generation_config.json": {"decoder_start_token_id": 7}})
    assert transformer.load(tmp_path).run("cat").target_ids[0] == 7


def test_a_typed_separator_begins_berts_second_segment(checkpoint, tmp_path):
    reference, model = checkpoint("bert"), transformer.load(tmp_path)
    pair = AutoTokenizer.from_pretrained(tmp_path)("the cat", "a dog", return_tensors="pt")
    trace = model.run("the cat [SEP] a dog", control_tokens=True)
    assert [trace.source_ids] == pair.input_ids.tolist()
    assert_agrees(trace, reference, 1e-4, token_type_ids=pair.token_type_ids)
    assert not model.run("the cat [SEP] a dog")["encoder.segment_ids"].any()
    assert model.run("a [mask]").source_ids == model.run("a [MASK]").source_ids


def test_a_typed_padding_token_has_robertas_position(checkpoint, tmp_path):
    reference = checkpoint("roberta")
    assert_agrees(transformer.load(tmp_path).run("the<pad> cat", control_tokens=True), reference, 1e-4)


def test_the_chat_template_wraps_the_text_which_stays_text(checkpoint, tmp_path, monkeypatch):
    checkpoint("qwen2", options={"chat_template": TEMPLATE})
    model, theirs = transformer.load(tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    for text, control_tokens in ((" the cat ", False), ("a<|im_start|>b", True)):
        turn = theirs.apply_chat_template([{"role": "user", "content": text}], add_generation_prompt=True)
        assert (
            model.run(text, max_new_tokens=0, chat=True, control_tokens=control_tokens).target_ids == turn["input_ids"]
        )
    assert model.run("a<|im_start|>b", max_new_tokens=0, chat=True).target_tokens.count("<|im_start|>") == 2

    monkeypatch.setitem(hosting.OFFERED, model.name, model)
    screen = Screen("walkthrough", model=model.name, text="a<|im_start|>")
    assert "looks like one of this model's control tokens" in screen.words
    labels = screen.then(controls="on", chat="on")["walkthrough"]["scene"]["panels"][0]["columns"]["labels"]
    assert sum("im_start" in label for label in labels) == 3


@pytest.mark.parametrize(
    "template",
    [
        "{{ messages.__class__.__mro__ }}",
        "{% if",
        "{{ raise_exception('no') }}",
        "{% for a in range(99999) %}ab{% endfor %}",
    ],
)
def test_a_template_that_misbehaves_gets_a_message(checkpoint, tmp_path, template):
    checkpoint("qwen2", options={"chat_template": template})
    with pytest.raises(InputError, match="chat template could not"):
        transformer.load(tmp_path).run("a", chat=True)
