"""The right answers. Each comes from the model's own modules, recorded, so that any cell can be explained."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor, nn

from transformer.model.attention import MultiHeadAttention
from transformer.model.batch import pad
from transformer.model.config import Config
from transformer.model.masks import Masks, lower_triangle
from transformer.model.network import probabilities
from transformer.model.norms import BatchNorm, LayerNorm, Norm
from transformer.model.positions import SinusoidalPositions
from transformer.trace.operations import CausalMask
from transformer.trace.recorder import Recorder, Tape
from transformer.trace.storage import Stored
from transformer.trace.trace import Trace


class Answer(NamedTuple):
    value: Tensor
    trace: Trace | None = None  # none, where numbers are only moved
    step: str = ""  # the step that holds `value`, perhaps behind leading axes of length 1


def softmax(x: Tensor) -> Answer:
    tape = Tape()
    probabilities(_given(tape, "x", x), Recorder(tape))
    return _answer(tape, "probabilities", x.dim())


def causal_mask(length: int) -> Answer:
    tape = Tape()
    Recorder(tape)("mask", lower_triangle(torch.ones(1, length, dtype=torch.bool)), CausalMask())
    return _answer(tape, "mask", 2)


def attention(q: Tensor, k: Tensor, v: Tensor, mask: Tensor) -> Answer:
    """The model's attention, with these queries, keys and values in the place of its own."""
    batch, heads, queries, d_k = _with_axes(q, 4).shape
    keys = k.shape[-2]
    tape = Tape({"q": lambda _: _with_axes(q, 4), "k": lambda _: _with_axes(k, 4), "v": lambda _: _with_axes(v, 4)})
    masks = Masks(_given(tape, "real", torch.ones(batch, keys, dtype=torch.bool)), _given(tape, "mask", mask[None]))
    x, memory = torch.zeros(batch, queries, heads * d_k), torch.zeros(batch, keys, heads * d_k)
    _attention_module(heads, d_k)(x, memory, masks, Recorder(tape))
    return _answer(tape, "heads", q.dim())


def split_heads(x: Tensor, heads: int) -> Answer:
    return Answer(_attention_module(heads, x.shape[-1] // heads).split_heads(x))


def join_heads(x: Tensor) -> Answer:
    batch, heads, length, d_k = x.shape
    tape, blank = Tape({"heads": lambda _: x}), torch.zeros(batch, length, heads * d_k)
    _attention_module(heads, d_k)(blank, blank, Masks(torch.ones(batch, length, dtype=torch.bool)), Recorder(tape))
    return Answer(tape.steps["concat"].value)


def position_code(length: int, d_model: int) -> Answer:
    tape, module = Tape(), SinusoidalPositions(Config(vocab_size=1, d_model=d_model))
    module(torch.zeros(1, length, d_model), pad([[0] * length]), Recorder(tape))
    return _answer(tape, "positions", 2)


def layer_norm(x: Tensor, gamma: Tensor, beta: Tensor) -> Answer:
    return _normed(LayerNorm(len(gamma)), x, torch.ones(x.shape[:-1], dtype=torch.bool), gamma, beta)


def batch_norm(x: Tensor, real: Tensor, gamma: Tensor, beta: Tensor, running: tuple[Tensor, Tensor] | None) -> Answer:
    norm = BatchNorm(len(gamma))
    if running is not None:
        norm.running_mean, norm.running_variance = running
    return _normed(norm.train(running is None), x, real, gamma, beta)


def _normed(norm: Norm, x: Tensor, real: Tensor, gamma: Tensor, beta: Tensor) -> Answer:
    tape = Tape()
    norm.gamma, norm.beta = nn.Parameter(gamma), nn.Parameter(beta)
    norm(_given(tape, "x", _with_axes(x, 3)), _with_axes(real, 2), Recorder(tape))
    return _answer(tape, "output", x.dim(), norm)


@lru_cache(16)
def _attention_module(heads: int, d_k: int) -> MultiHeadAttention:
    with torch.random.fork_rng(devices=[]):  # its weights are never used, so leave the student's seed alone
        return MultiHeadAttention(Config(vocab_size=1, d_model=heads * d_k, heads=heads))


def _with_axes(x: Tensor, count: int) -> Tensor:
    return x[(None,) * (count - x.dim())]


def _given(tape: Tape, name: str, value: Tensor) -> Tensor:
    return Recorder(tape)(name, value, Stored(("given",) * value.dim()))


def _answer(tape: Tape, step: str, axes: int, module: nn.Module | None = None) -> Answer:
    value = tape.steps[step].value
    return Answer(value.reshape(value.shape[-axes:]), Trace(tape.steps, module), step)


REFERENCE: dict[str, Callable[..., Answer]] = {
    "softmax": softmax,
    "causal_mask": causal_mask,
    "attention": attention,
    "split_heads": split_heads,
    "join_heads": join_heads,
    "position_code": position_code,
    "layer_norm": layer_norm,
    "batch_norm": batch_norm,
}
