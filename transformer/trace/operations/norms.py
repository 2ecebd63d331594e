"""The operations of a norm."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from transformer.trace.arithmetic import Expression, Index, Operand, apply, total
from transformer.trace.operations.base import Axes, FixedAxes, Operation, Reader, SameAxes

PER_FEATURE: Axes = ("batch", "statistic", "feature")


class Statistic(Operation):
    """Spans one token's features or, given the `real` tokens of a batch, one feature of them all."""

    x: Tensor
    real: Tensor | None

    def axes(self, axes_of: Callable[[Tensor], Axes]) -> Axes:
        return (*axes_of(self.x)[:-1], "statistic") if self.real is None else PER_FEATURE

    def group(self, index: Index, read: Reader) -> list[Operand]:
        if self.real is None:
            return read.along(self.x, *index[:-1], None)
        return [read(self.x, batch, token, index[-1]) for batch, token in self.real.nonzero().tolist()]


@dataclass
class Mean(Statistic):
    kind = "mean"
    x: Tensor
    real: Tensor | None = None

    def explain(self, index: Index, read: Reader) -> Expression:
        group = self.group(index, read)
        return total(group) / len(group)


@dataclass
class Variance(Statistic):
    kind = "variance"
    x: Tensor
    mean: Tensor
    real: Tensor | None = None

    def explain(self, index: Index, read: Reader) -> Expression:
        group, mean = self.group(index, read), read(self.mean, *index)
        return total((cell - mean) ** 2 for cell in group) / len(group)


@dataclass
class MeanSquare(Statistic):
    kind = "mean_square"
    x: Tensor
    real: Tensor | None = None

    def explain(self, index: Index, read: Reader) -> Expression:
        group = self.group(index, read)
        return total(cell**2 for cell in group) / len(group)


@dataclass
class Running(FixedAxes):
    """A statistic that BatchNorm kept from training."""

    kind = "running"
    layout = PER_FEATURE
    kept: Tensor

    def explain(self, index: Index, read: Reader) -> Expression:
        return read(self.kept, index[-1])


@dataclass
class Normalize(SameAxes):
    kind = "normalize"
    x: Tensor
    mean: Tensor | None
    variance: Tensor
    eps: float

    def explain(self, index: Index, read: Reader) -> Expression:
        x = read(self.x, *index)
        centred = x if self.mean is None else x - read(self.mean, *index)
        return centred / apply("sqrt", read(self.variance, *index) + self.eps)


@dataclass
class Rescale(SameAxes):
    kind = "rescale"
    x: Tensor
    gamma: Tensor
    beta: Tensor | None

    def explain(self, index: Index, read: Reader) -> Expression:
        scaled = read(self.gamma, index[-1]) * read(self.x, *index)
        return scaled if self.beta is None else scaled + read(self.beta, index[-1])
