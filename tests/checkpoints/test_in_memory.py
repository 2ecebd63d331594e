"""A `transformers` model that is already in memory."""

import pytest
import torch
from transformers import AutoTokenizer

import transformer
from tests.checkpoint_makers import save_tiny
from tests.checkpoints.test_families import TEXT, assert_agrees
from transformer import InputError


@pytest.mark.parametrize(
    ("family", "architecture"),
    [
        ("bert", None),
        ("bert", "BertForPreTraining"),
        ("bert", "BertForQuestionAnswering"),
        ("gpt2", "GPT2Model"),
        ("gpt2", "GPT2ForSequenceClassification"),
        ("t5", None),
        ("t5", "T5Model"),
        ("t5", "T5EncoderModel"),
        ("classifier", None),
    ],
)
def test_it_runs_as_its_folder_does(family, architecture, tmp_path):
    theirs = save_tiny(family, tmp_path, architecture)
    theirs.config.architectures = None  # as in a model that was never saved
    ours = transformer.load(theirs.train(), tokenizer=AutoTokenizer.from_pretrained(tmp_path))
    assert theirs.training
    one, other = (each.run(TEXT, max_new_tokens=3) for each in (ours, transformer.load(tmp_path)))
    assert list(one) == list(other)
    assert all(torch.equal(one[name], other[name]) for name in one)


def test_it_is_a_copy_of_the_model_and_tokenizer_as_they_are_now(tmp_path):
    theirs, tokenizer = save_tiny("llama", tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    tokenizer.add_tokens(["newword"])
    theirs.generation_config.eos_token_id = [5, 6]
    theirs.model.norm.weight.data *= 2
    ours = transformer.load(theirs, tokenizer=tokenizer)
    assert_agrees(before := ours.run("a newword"), theirs, 1e-4)
    assert before.target_ids[:3] == tokenizer("a newword").input_ids
    assert ours.vocabulary.ends == (5, 6)
    theirs.model.norm.weight.data *= 2
    assert ours.run("a newword") == before
    assert transformer.load(theirs.bfloat16(), tokenizer=tokenizer).size == ours.size


def test_what_cannot_be_copied_is_named(tmp_path):
    theirs, tokenizer = save_tiny("llama", tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    for other in (torch.nn.Linear(2, 2), type("Mine", (type(theirs),), {})(theirs.config), theirs.state_dict()):
        with pytest.raises(InputError, match=r"load takes .* transformer\.watch and transformer\.check"):
            transformer.load(other, tokenizer=tokenizer)
    with pytest.raises(InputError, match="needs its transformers tokenizer"):
        transformer.load(theirs)
    with pytest.raises(InputError, match="is for a model in memory"):
        transformer.load(tmp_path, tokenizer=tokenizer)
    theirs.model.layers[0].mlp.act_fn = torch.nn.Tanh()
    with pytest.raises(InputError, match="gives other results"):
        transformer.load(theirs, tokenizer=tokenizer)
