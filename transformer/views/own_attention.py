"""Anybody's attention weights, in the attention view."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike

import numpy as np
import torch
from torch import Tensor

from transformer.catalogue import phrase
from transformer.errors import InputError
from transformer.text.labels import with_visible_spaces
from transformer.text.vocabulary import Tokens
from transformer.trace.address import Address, attention_step
from transformer.trace.files import write_whole
from transformer.trace.operations.base import ATTENTION_MAP
from transformer.trace.recorder import Step
from transformer.trace.storage import Stored
from transformer.trace.trace import Trace
from transformer.trace.transcript import Transcript
from transformer.views import attention, standalone

KIND = "given"
_CONTROL = re.compile(r"\[(CLS|SEP|PAD)\]|</?s>|<(pad|[be]os)>|<\|\w+\|>")


@dataclass(frozen=True)
class AttentionView:
    trace: Trace  # holds the weights alone, as cross-attention, whose queries and keys may differ

    def page(self, language: str) -> str:
        standalone.require_language(language)
        (kind,), selection = attention.overview(self.trace), replace(attention.clearest_head(self.trace), kind=KIND)
        data = {
            "run": "",
            "credit": {"model": phrase("browser.given", language), "sentence": " ".join(self.trace.target_tokens[:40])},
            "kinds": [kind | {"kind": KIND, "following": None}],
            "heads": {name.replace("cross", KIND): each for name, each in attention.all_weights(self.trace).items()},
            "selection": asdict(selection),
        }
        return standalone.document(data, language)

    def save_html(self, path: str | PathLike[str], language: str = "en") -> None:
        write_whole(path, self.page(language).encode())

    def _repr_html_(self) -> str:
        return standalone.framed(self.page("en")) + standalone.as_text(self.trace, KIND)


def show_attention(weights: object, tokens: Sequence[str], key_tokens: Sequence[str] | None = None) -> AttentionView:
    """`weights` is one map, [head, query, key], or layers of those, such as the `attentions` of `transformers`."""
    layers = _as_layers(weights)
    queries, keys = _labels(tokens), _labels(tokens if key_tokens is None else key_tokens)
    if layers.shape[2:] != (len(queries), len(keys)):
        raise InputError("attention_tokens", shape=list(layers.shape[2:]), queries=len(queries), keys=len(keys))
    if not (layers.isfinite() & (layers >= 0)).all():
        raise InputError("attention_values")
    names = [attention_step("cross", layer) for layer in range(len(layers))]
    steps = {
        name: Step(Address.parse(name), layer[None], Stored(ATTENTION_MAP), "", 0, False)
        for name, layer in zip(names, layers, strict=True)
    }
    trace = Trace(steps, None, Transcript(source=keys, target=queries, following=queries))
    standalone.require_small(trace)
    return AttentionView(trace)


def _as_layers(weights: object) -> Tensor:
    """[layer, head, query, key]"""
    try:
        found = _tensor(weights)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError("attention_not_numbers", reason=error) from error
    if found.ndim == 5 and found.shape[1] == 1:  # a batch of one in each layer
        return found[:, 0]
    if not 2 <= found.ndim <= 4 or not found.numel():
        raise InputError("attention_shape", shape=list(found.shape))
    return found[(None,) * (4 - found.ndim)]


def _tensor(weights: object) -> Tensor:
    if isinstance(weights, Tensor):
        return weights.detach().to("cpu", torch.float32, copy=True)
    if isinstance(weights, list | tuple) and weights and isinstance(weights[0], Tensor):
        return torch.stack([_tensor(each) for each in weights])
    return torch.from_numpy(np.array(weights, dtype=np.float32))


def _labels(tokens: Sequence[str]) -> Tokens:
    if isinstance(tokens, str) or not np.iterable(tokens):
        raise InputError("attention_labels")
    labels = [with_visible_spaces(str(token)) for token in tokens]
    return Tokens([0] * len(labels), labels, [bool(_CONTROL.fullmatch(label)) for label in labels])
