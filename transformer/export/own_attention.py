"""Anybody's attention weights, in the attention view."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

import numpy as np
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from transformer.analysis.heads import clearest_head
from transformer.catalogue import phrase
from transformer.errors import InputError
from transformer.export import attention_arrays, attention_file
from transformer.text.labels import with_visible_spaces
from transformer.text.vocabulary import Tokens, Vocabulary
from transformer.topics.attention import maps
from transformer.topics.attention.protocol import Attention, Selection
from transformer.trace.address import Address, attention_step
from transformer.trace.files import write_whole
from transformer.trace.operations.base import ATTENTION_MAP
from transformer.trace.recorder import Step
from transformer.trace.storage import Stored
from transformer.trace.trace import Trace
from transformer.trace.transcript import Transcript
from transformer.ui.protocol import Credit

KIND = "given"
_CONTROL = re.compile(r"\[(CLS|SEP|PAD)\]|</?s>|<(pad|[be]os)>|<\|\w+\|>")
_BYTE_ALPHABET = set(pre_tokenizers.ByteLevel.alphabet())

Labels = Sequence[str] | Sequence[Sequence[str]]


@dataclass(frozen=True)
class AttentionView:
    trace: Trace  # holds the weights alone, as cross-attention, whose queries and keys may differ
    by_words: bool = False
    doubts: tuple[str, ...] = ()  # keys of the catalogue: why the weights may not be what the axes say

    def page(self, language: str) -> str:
        attention_file.require_language(language)
        (kind,) = maps.overview(self.trace, with_words=True)
        kind.kind = KIND
        shown = Attention(
            [kind],
            {name.replace("cross", KIND): each for name, each in maps.all_weights(self.trace).items()},
            Selection(KIND, *clearest_head(self.trace)[1:], by_words=self.by_words),
            doubts=[phrase(doubt, language) for doubt in self.doubts],
        )
        about = Credit(phrase("browser.given", language), " ".join(self.trace.target_tokens[:40]))
        return attention_file.document(shown, about, language)

    def save_html(self, path: str | PathLike[str], language: str = "en") -> None:
        write_whole(path, self.page(language).encode())

    def _repr_html_(self) -> str:
        return attention_file.framed(self.page("en")) + attention_file.as_text(self.trace, KIND, self.by_words)


def show_attention(
    weights: object,
    tokens: Labels,
    key_tokens: Labels | None = None,
    *,
    sentence: int | None = None,
    by_words: bool = False,
) -> AttentionView:
    """`weights` is one map, [head, query, key], layers of those, or the `attentions` of a `transformers` model or of
    its `generate()`. `sentence` picks one sentence of a batch."""
    if sentence is None and are_of_a_batch(tokens) and len(tokens) > 1:
        raise InputError("attention_batch_of_tokens", count=len(tokens))
    layers = attention_arrays.as_layers(weights, sentence)
    queries, keys = (
        labelled(of_one_sentence(each, sentence)) for each in (tokens, tokens if key_tokens is None else key_tokens)
    )
    rows, columns = layers.shape[2:]
    if attention_arrays.is_from_generate(weights) and len(queries) == rows + 1:  # the last token was never read
        queries, keys = queries[:-1], keys[:-1] if keys == queries and len(keys) > columns else keys
    if (rows, columns) != (len(queries), len(keys)):
        raise InputError("attention_tokens", shape=[rows, columns], queries=len(queries), keys=len(keys))
    attention_arrays.require_weights(layers, queries.labels)

    names = [attention_step("cross", layer) for layer in range(len(layers))]
    steps = {
        name: Step(Address.parse(name), layer[None], Stored(ATTENTION_MAP), "", 0, False)
        for name, layer in zip(names, layers, strict=True)
    }
    trace = Trace(steps, None, Transcript(source=keys, target=queries))
    attention_file.require_small(trace)
    possible = {
        "attention.layers_or_batch": sentence is None and attention_arrays.may_be_a_batch(weights),
        "attention.transposed": attention_arrays.is_transposed(layers),
    }
    doubts = tuple(doubt for doubt, holds in possible.items() if holds)
    for doubt in doubts:
        warnings.warn(phrase(doubt, "en"), stacklevel=2)
    return AttentionView(trace, by_words, doubts)


def are_of_a_batch(tokens: Labels) -> bool:
    return isinstance(tokens, list | tuple) and bool(tokens) and all(isinstance(each, list | tuple) for each in tokens)


def of_one_sentence(tokens: Labels, sentence: int | None) -> list[str]:
    """One sentence's tokens."""
    if isinstance(tokens, str) or not np.iterable(tokens):
        raise InputError("attention_labels")
    if are_of_a_batch(tokens):
        tokens = tokens[attention_arrays.picked_sentence(sentence or 0, len(tokens))]
    return [str(token) for token in tokens]


def labelled(names: list[str]) -> Tokens:
    """A tokenizer's own spellings, such as Ġcat, ▁cat and ##s, get the labels that they have in the app."""
    numbered = {name: at for at, name in enumerate(names)}
    controls = {at: name for name, at in numbered.items() if _CONTROL.fullmatch(name)}
    if _are_bytes([name for name in names if numbered[name] not in controls]):
        tokenizer = Tokenizer(models.BPE(numbered, []))
        tokenizer.decoder = decoders.ByteLevel()
    elif any(re.match(r"▁| \S", name) for name in names):
        tokenizer = Tokenizer(models.BPE(numbered, []))
    elif any(re.match(r"##\w", name) for name in names):
        tokenizer = Tokenizer(models.WordLevel(numbered))
    else:
        labels = list(map(with_visible_spaces, names))
        return Tokens([0] * len(names), labels, [numbered[name] in controls for name in names])
    return Vocabulary(tokenizer, controls).tokens([numbered[name] for name in names])


def _are_bytes(names: list[str]) -> bool:
    """Byte-level tokenizers write a space as Ġ and a line break as Ċ, and 猫 as çĮ«."""
    joined = "".join(names)
    if not set(joined) <= _BYTE_ALPHABET:
        return False
    text = decoders.ByteLevel().decode(names).rstrip("\ufffd")  # generation may stop inside a character
    return "Ġ" in joined or "Ċ" in joined or not (text.isascii() or "\ufffd" in text)
