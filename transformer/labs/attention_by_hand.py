"""The model's own attention module, on matrices that a person chose."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from transformer.model import parts
from transformer.model.config import Config
from transformer.model.masks import Masks, lower_triangle
from transformer.text.vocabulary import Tokens
from transformer.trace.address import Address
from transformer.trace.operations import CausalMask, Given, PaddingMask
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
    w_v: Tensor
    w_o: Tensor | None = None  # [head × d_k, d_model]; without it, the heads' outputs pass unchanged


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
) -> Trace:
    """x is [token, d_model]. Its last `padding` tokens are filler."""
    width = projections.w_q.shape[1]
    config = Config(0, d_model=x.shape[1], heads=heads, head_width=width // heads, attention_bias=False)
    with torch.device("meta"):  # no first weights are drawn
        attention = parts.attention("scaled" if scaled else "unscaled", config)
    for name, matrix in projections._asdict().items():
        stored = torch.eye(width, dtype=x.dtype) if matrix is None else matrix.T
        attention.get_submodule(name).weight = nn.Parameter(stored)

    tape = Tape()
    record = Recorder(tape, SUBLAYER)
    real = torch.arange(len(x))[None] < len(x) - padding
    x = given_vectors(x, record)
    masks = Masks(
        record("padding_mask", real, PaddingMask(real)),
        record("causal_mask", lower_triangle(real), CausalMask()) if causal else None,
    )
    attention(x, x, masks, record)
    return Trace(tape.steps, attention, Transcript(source=Tokens(labels=list(names))))
