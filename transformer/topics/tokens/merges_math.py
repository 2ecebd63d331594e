"""Byte-pair encoding, one merge at a time, with the rules of a model's own tokenizer."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from tokenizers import Tokenizer, models

from transformer.text.vocabulary import Vocabulary

Pair = tuple[int, int]


@dataclass(frozen=True)
class Rules:
    merges: dict[Pair, tuple[int, int]]  # two ids → the merge's rank, and the id that it makes
    byte_fallback: bool  # a character that has no token is spelled in bytes


class Merge(NamedTuple):
    rank: int  # 0 for the first that was learned
    position: int  # of the new token in `ids`
    ids: list[int]  # the whole text after it


def rules_of(tokenizer: Tokenizer) -> Rules | None:
    """None if the tokenizer is of another kind."""
    if not isinstance(tokenizer.model, models.BPE):
        return None
    saved = json.loads(tokenizer.to_str())["model"]
    if saved["continuing_subword_prefix"] or saved["end_of_word_suffix"]:
        return None
    ids = saved["vocab"]
    merges = {(ids[left], ids[right]): (rank, ids[left + right]) for rank, (left, right) in enumerate(saved["merges"])}
    return Rules(merges, saved["byte_fallback"])


def characters(vocabulary: Vocabulary, rules: Rules, text: str) -> list[list[int]]:
    """Where merging starts: for each word, the ids of its characters or bytes."""
    tokenizer, text = vocabulary.tokenizer, vocabulary.as_read(text)
    if tokenizer.normalizer:
        text = tokenizer.normalizer.normalize_str(text)
    cut = tokenizer.pre_tokenizer.pre_tokenize_str(text) if tokenizer.pre_tokenizer else [(text, None)]

    def spelled(character: str) -> list[int | None]:
        if tokenizer.token_to_id(character) is None and rules.byte_fallback:
            return [tokenizer.token_to_id(f"<0x{byte:02X}>") for byte in character.encode()]
        return [tokenizer.token_to_id(character)]

    return [[token for character in word for token in spelled(character) if token is not None] for word, _ in cut]


def merged(words: list[list[int]], rules: Rules) -> Iterator[Merge]:
    """Each time, the neighbours whose merge was learned first are joined. No merge reaches across two words."""
    words = [list(word) for word in words]
    while possible := [
        (*rules.merges[pair], number, at)
        for number, word in enumerate(words)
        for at, pair in enumerate(pairwise(word))
        if pair in rules.merges
    ]:
        rank, joined, number, at = min(possible)
        words[number][at : at + 2] = [joined]
        yield Merge(rank, sum(map(len, words[:number])) + at, [token for word in words for token in word])
