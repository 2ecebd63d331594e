"""Operations on each token's own vector."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor, nn

from transformer.trace.arithmetic import Constant, Expression, Index, apply, total
from transformer.trace.operations.base import Axes, Operation, Reach, Reader, SameAxes


class Weights(NamedTuple):
    weight: Tensor
    bias: Tensor | None


@dataclass
class Linear(Operation):
    """x Wᵀ + b. With `d_k`, the result is cut into heads of that width."""

    kind = "linear"
    x: Tensor
    layer: nn.Linear | Weights
    d_k: int | None = None
    tokens_as: str = "token"
    features_as: str = "feature"

    def tensors(self) -> list[Tensor]:
        return [each for each in (self.x, self.layer.weight, self.layer.bias) if each is not None]

    def axes(self, axes_of: Callable[[Tensor], Axes]) -> Axes:
        return ("batch", *(("head",) if self.d_k else ()), self.tokens_as, self.features_as)

    def explain(self, index: Index, read: Reader) -> Expression:
        batch, token, feature = index[0], index[-2], index[-1]
        row = index[1] * self.d_k + feature if self.d_k else feature
        weighted = read.dot(self.x, (batch, token, None), self.layer.weight, (row, None))
        return weighted if self.layer.bias is None else weighted + read(self.layer.bias, row)

    def reach(self, operand: Tensor, cell: Index) -> Reach:
        if operand is self.x:
            return (cell[0], None, cell[1], None) if self.d_k else (cell[0], cell[1], None)
        return (None, cell[0] // self.d_k, None, cell[0] % self.d_k) if self.d_k else (None, None, cell[0])


@dataclass
class Add(SameAxes):
    kind = "add"
    x: Tensor
    y: Tensor
    z: Tensor | None = None

    def explain(self, index: Index, read: Reader) -> Expression:
        return total(read(term, *index) for term in (self.x, self.y, self.z) if term is not None)


@dataclass
class Multiply(SameAxes):
    kind = "multiply"
    x: Tensor
    y: Tensor

    def explain(self, index: Index, read: Reader) -> Expression:
        return read(self.x, *index) * read(self.y, *index)


@dataclass
class Copy(SameAxes):
    kind = "copy"
    x: Tensor

    def explain(self, index: Index, read: Reader) -> Expression:
        return read(self.x, *index)


def _gelu_tanh(x: Expression) -> Expression:
    inner = apply("sqrt", Constant(2) / math.pi) * (x + x**3 * 0.044715)
    return x * 0.5 * (Constant(1) + apply("tanh", inner))


ACTIVATION_ARITHMETIC: dict[str, Callable[[Expression], Expression]] = {
    "relu": lambda x: apply("max", 0, x),
    "gelu": lambda x: x * 0.5 * (Constant(1) + apply("erf", x / apply("sqrt", 2))),
    "gelu_tanh": _gelu_tanh,
    "silu": lambda x: x / (Constant(1) + apply("exp", -x)),
    "tanh": lambda x: apply("tanh", x),
}


@dataclass
class Activate(SameAxes):
    kind = "activation"
    x: Tensor
    function: str

    def explain(self, index: Index, read: Reader) -> Expression:
        return ACTIVATION_ARITHMETIC[self.function](read(self.x, *index))
