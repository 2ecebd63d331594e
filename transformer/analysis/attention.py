"""The model's own attention module, on matrices that a person chose."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from transformer.model.attention import MultiHeadAttention
from transformer.model.config import Config
from transformer.model.masks import Masks
from transformer.model.variants.relative import UnscaledAttention
from transformer.text.vocabulary import Tokens
from transformer.trace.address import Address
from transformer.trace.operations import CausalMask, Given, Linear, PaddingMask
from transformer.trace.operations.base import TOKEN_VECTORS, Axes
from transformer.trace.recorder import Recorder, Tape
from transformer.trace.trace import Trace
from transformer.trace.transcript import Transcript

SUBLAYER = Address(sublayer="self_attention")


class GivenVectors(Given):
    def axes(self, axes_of: Callable[[Tensor], Axes]) -> Axes:
        return TOKEN_VECTORS


class Projections(NamedTuple):
    """As the paper writes them, so that Q = X W_Q. PyTorch stores the transposes."""

    w_q: Tensor  # [d_model, head × d_k], the heads side by side
    w_k: Tensor
    w_v: Tensor  # [d_model, head × d_v]
    w_o: Tensor | None = None  # [head × d_v, d_model]; without it, the heads' outputs pass unchanged


class Queries(NamedTuple):
    """Tokens that ask, where they are not the ones that answer."""

    names: Sequence[str]
    x: Tensor


class AnyValueWidth(MultiHeadAttention):
    """In the models, a value is as wide as a key. The paper lets its width, d_v, differ."""

    def split_heads(self, x: Tensor) -> Tensor:
        heads = self.w_q.out_features // self.d_k
        return x.unflatten(-1, (heads, -1)).transpose(1, 2)


class UnscaledAnyValueWidth(AnyValueWidth, UnscaledAttention):
    pass


class AttentionTrace(Trace):
    """The transcript's source names the keys, and its target the queries."""

    def tokens_along(self, name: str, axis: str) -> Tokens:
        return self.transcript.source if axis == "key" else self.transcript.target


def step(role: str) -> str:
    return SUBLAYER.beside(role).name


def given_vectors(x: Tensor, record: Recorder, role: str = "input") -> Tensor:
    """Records [token, feature] as a batch of one sentence."""
    return record(role, x[None], GivenVectors(x[None]))


@torch.no_grad()
def attend(
    names: Sequence[str],
    x: Tensor,
    projections: Projections,
    heads: int = 1,
    scaled: bool = True,
    causal: bool = False,
    padding: int = 0,
    queries: Queries | None = None,
) -> Trace:
    """x is [token, d_model]. Its last `padding` tokens are filler. With a causal mask, query i sees keys 0 to i."""
    width, value_width = projections.w_q.shape[1], projections.w_v.shape[1]
    config = Config(0, d_model=x.shape[1], heads=heads, head_width=width // heads, attention_bias=False)
    with torch.device("meta"):  # no first weights are drawn
        attention = AnyValueWidth(config) if scaled else UnscaledAnyValueWidth(config)
    for name, matrix in projections._asdict().items():
        stored = torch.eye(value_width, dtype=x.dtype) if matrix is None else matrix.T
        attention.get_submodule(name).weight = nn.Parameter(stored)

    tape = Tape()
    record = Recorder(tape, SUBLAYER)
    real = torch.arange(len(x))[None] < len(x) - padding
    memory = given_vectors(x, record)
    asking = given_vectors(queries.x, record, "asking") if queries else memory
    earlier = real.new_ones(1, asking.shape[1], len(x)).tril()
    masks = Masks(
        record("padding_mask", real, PaddingMask(real)),
        record("causal_mask", earlier, CausalMask()) if causal else None,
    )
    attention(asking, memory, masks, record)
    values = tape.steps[step("v")].operation
    assert isinstance(values, Linear)
    values.d_k = value_width // heads  # the width of the heads that it is cut into

    source, target = (Tokens(labels=list(each)) for each in (names, queries.names if queries else names))
    return AttentionTrace(tape.steps, attention, Transcript(source=source, target=target))
