"""Sentence pairs as token ids, each pair in both directions."""

import random
from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from transformer.checkpoints.folder import START
from transformer.errors import InputError
from transformer.text.spelling import SPELLINGS
from transformer.text.vocabulary import Vocabulary
from transformer.training.corpus import Pair
from transformer.training.variation import vary

Numbers = NDArray[np.int64]


class Example(NamedTuple):
    source: list[int]  # ends with </s>
    target: list[int]  # starts with <s> and ends with </s>


class Examples:
    """Sentences 2n and 2n + 1 are pair n. Example i translates sentence i into the other of its pair."""

    def __init__(self, pairs: Sequence[Pair], sentences: Iterable[str], vocabulary: Vocabulary, limit: int) -> None:
        self.vocabulary = vocabulary
        self.sentences: list[str] = []
        self.ids, self.starts = array("i"), array("q", [0])  # flat, since a list for each would take gigabytes
        for number, sentence in enumerate(sentences):
            ids, pair = vocabulary.tokenizer.encode(sentence).ids, pairs[number // 2]
            if not sentence:
                raise InputError("bad_sentence", path=pair.path, line=pair.line, reason=InputError("empty_text"))
            if len(ids) > limit:
                raise InputError("sentence_too_long", path=pair.path, line=pair.line, count=len(ids), limit=limit)
            self.sentences.append(sentence)
            self.ids.extend(ids)
            self.starts.append(len(self.ids))
        self.source_lengths: Numbers = np.diff(self.starts)
        self.target_lengths: Numbers = self.source_lengths.reshape(-1, 2)[:, ::-1].flatten()

    def __len__(self) -> int:
        return len(self.sentences)

    def take(self, numbers: Numbers, variation: random.Random | None = None) -> list[Example]:
        examples = []
        for number in numbers.tolist():
            source, other = self.sentences[number], number ^ 1
            source = self.vocabulary.in_known_case(vary(source, variation) if variation else source)
            target = self.ids[self.starts[other] : self.starts[other + 1]]
            examples.append(Example(self.vocabulary.tokenizer.encode(source).ids, [START, *target]))
        return examples


def spelled(pairs: Iterable[Pair], spelling: str) -> list[str]:
    """The sentences of the pairs, in order, as the model reads and writes them."""
    return [SPELLINGS[spelling](sentence) for pair in pairs for sentence in pair[:2]]
