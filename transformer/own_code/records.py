"""What `watch` keeps. Every tensor is a copy on the CPU, outside autograd, in at least float32."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import torch
from torch import Tensor


@dataclass(eq=False, repr=False)
class Attention:
    """scores = scale · q kᵀ + bias, and weights = softmax(scores)."""

    name: str  # the path of the module that computed it; "" is the watched module itself
    file: str | None
    line: int | None
    q: Tensor  # [batch, head, query, d], after any rotation and before any scaling
    k: Tensor  # [batch, head, key, d]; a shared key head is repeated for each head that reads it
    v: Tensor  # [batch, head, key, d_v]
    scale: float
    scores: Tensor  # [batch, head, query, key], as they entered the softmax
    weights: Tensor  # [batch, head, query, key], as they left it, before any dropout
    softmax_over: Literal["key", "query", "head", "batch"]
    steps: tuple[str, ...]  # the operations between the product and the softmax, such as ("div", "masked_fill")
    fused: bool  # PyTorch's fused kernel keeps no scores or weights, so they were computed from its arguments
    dtype: torch.dtype  # the precision in which the module multiplied q and k

    @cached_property
    def bias(self) -> Tensor:
        """What the masks and position biases added to each scaled product. It is 0 where they added nothing."""
        q, k = self.q.double() * self.scale, self.k.double()
        added = self.scores - q @ k.mT
        rounding = 4 * torch.finfo(self.dtype).eps * (q.abs() @ k.abs().mT)
        return added.masked_fill(added.abs() <= rounding, 0).to(self.scores.dtype)

    @cached_property
    def key_head(self) -> list[int]:
        """The key and value head that each head reads. With grouped keys it is, for example, [0, 0, 1, 1]."""
        heads = torch.cat([self.k, self.v], dim=-1).nan_to_num().unbind(1)
        firsts = [next(index for index, other in enumerate(heads) if other.equal(head)) for head in heads]
        return [sorted(set(firsts)).index(first) for first in firsts]

    def __repr__(self) -> str:
        return f"Attention({self.name!r}, weights={list(self.weights.shape)})"


@dataclass(eq=False, repr=False)
class Norm:
    """normalized = (input − mean) / √(variance + eps), before the learned scale and shift."""

    name: str
    file: str | None
    line: int | None
    kind: Literal["layer", "batch", "rms"]
    input: Tensor  # in the module's own layout
    axes: tuple[int, ...]  # the axes of the input that one statistic spans
    mean: Tensor  # the input's shape, with 1 on those axes. An RMS norm subtracts nothing, so its mean is 0
    variance: Tensor  # likewise. For an RMS norm it is the mean square
    eps: float
    eps_under_root: bool = True  # if not, the divisor is √variance + eps
    correction: int = 0  # the sum of squares is divided by n − correction
    running: bool = False  # the statistics were stored in training, and do not come from this input

    @property
    def normalized(self) -> Tensor:
        divisor = (self.variance + self.eps).sqrt() if self.eps_under_root else self.variance.sqrt() + self.eps
        return (self.input - self.mean) / divisor

    def __repr__(self) -> str:
        return f"Norm({self.name!r}, {self.kind!r}, input={list(self.input.shape)})"


@dataclass
class Seen:
    """Both lists are in the order computed."""

    attention: list[Attention] = field(default_factory=list)
    norms: list[Norm] = field(default_factory=list)
