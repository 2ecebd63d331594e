"""The merges that are shown are the tokenizer's own."""

import json
import random
from itertools import pairwise

import pytest

from tests.screens import Screen
from tests.some_models import only
from transformer.embed import hosting
from transformer.topics.tokens.merges_math import characters, merged, rules_of

PARTS = [*"aeioubstlnrh  ，猫饕é🙂", "the", "ing", "able", "un", "Tom", "LL", "ooo", "'s", "42"]


@only("zh-en", "gpt2", "llama", "qwen3")
def test_merging_ends_in_the_tokenizers_result(any_model):
    vocabulary, draw = any_model.vocabulary, random.Random(0)
    rules, merges = rules_of(vocabulary.tokenizer), 0
    for _ in range(300):
        text = "a" + "".join(draw.choices(PARTS, k=draw.randint(0, 9)))
        words = characters(vocabulary, rules, text)
        states = [[token for word in words for token in word], *(merge.ids for merge in merged(words, rules))]
        assert states[-1] == vocabulary.tokenizer.encode(vocabulary.as_read(text), add_special_tokens=False).ids, text
        assert [len(each) for each in states] == list(range(len(states[0]), len(states[-1]) - 1, -1))
        merges += len(states) - 1
    assert merges > 100


def test_each_row_joins_the_pair_that_has_its_rank_in_the_tokenizers_file(model):
    learned = json.loads(model.vocabulary.tokenizer.to_str())["model"]["merges"]
    screen = Screen("course", stop="tokens")
    rows = screen["merges"]["rows"]
    assert rows[0]["labels"] == list("␣unbelievable")
    for before, row in pairwise(rows):
        rank, at = int(row["title"].removeprefix("rank ").replace(",", "")), row["joined"]
        assert [each.replace("▁", "␣") for each in learned[rank - 1]] == before["labels"][at : at + 2]
        assert row["spans"] == [len(label) for label in row["labels"]]
    assert screen["result"]["labels"] == ["unb", "·el", "·ie", "·v", "·able"]


@pytest.mark.parametrize("word", ["", "  ", "MORNING", "Ｍｏｒｎｉｎｇ "])
def test_the_word_is_cut_as_in_the_visitors_sentence(word):
    screen = Screen("course", stop="tokens", text="GOOD MORNING", word=word)
    assert screen["result"]["ids"] == screen["sentence"]["ids"][1:-1]
    assert screen["merges"]["rows"][-1]["labels"] == ["␣morning"]


def test_a_word_without_merges_or_too_long_is_told_so():
    assert "No learned merge" in Screen("course", stop="tokens", word="猫饕").words
    screen = Screen("course", stop="tokens", word="a" * 41)
    assert screen["word"]["value"] == "a" * 41
    assert "at most 40" in screen.problems[0]


@pytest.mark.parametrize(
    ("any_model", "said"), [("bert", "WordPiece"), ("t5", "Unigram"), ("pocket", "whole words")], indirect=["any_model"]
)
def test_another_kind_of_tokenizer_is_named_and_shows_no_merges(any_model, monkeypatch, said):
    monkeypatch.setitem(hosting.OFFERED, any_model.name, any_model)
    screen = Screen("course", stop="tokens", model=any_model.name, text="the cats")
    assert (said in screen.words, "byte-pair" in screen.words, screen.all("merges")) == (True, False, [])
    assert screen["result"]["ids"] == any_model.vocabulary.encode("cats", framed=False).ids
