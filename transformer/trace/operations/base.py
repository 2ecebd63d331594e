"""What every kind of operation provides, and how it reads its operands."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

from torch import Tensor

from transformer.trace.arithmetic import Expression, Index, Operand, products, total

Axes = tuple[str, ...]
Reach = tuple[int | None, ...]  # an index in which None stands for a whole axis

TOKEN_VECTORS: Axes = ("batch", "token", "feature")
ATTENTION_MAP: Axes = ("batch", "head", "query", "key")


def along(line: Reach, entry: int) -> Index:
    return tuple(entry if each is None else each for each in line)


class Reader:
    """Reads cells of tensors as named operands."""

    def __init__(self, name_of: Callable[[Tensor], str]) -> None:
        self.name_of = name_of

    def __call__(self, tensor: Tensor, *index: int) -> Operand:
        # An axis of length 1 is shared by every index along it, as in broadcasting.
        index = tuple(i if size > 1 else 0 for i, size in zip(index, tensor.shape, strict=True))
        return Operand(self.name_of(tensor), index, tensor[index].item())

    def along(self, tensor: Tensor, *index: int | None) -> list[Operand]:
        """Every cell along the one axis whose index is None."""
        axis = index.index(None)
        fixed = tuple(i for i in index if i is not None)
        name, values = self.name_of(tensor), tensor.movedim(axis, -1)[fixed].tolist()
        return [Operand(name, (*fixed[:axis], i, *fixed[axis:]), value) for i, value in enumerate(values)]

    def dot(self, left: Tensor, left_line: Reach, right: Tensor, right_line: Reach) -> Expression:
        return total(products(self.along(left, *left_line), self.along(right, *right_line)))


class Operation(ABC):
    """Holds the tensors that one step read. Nothing is worked out until a cell is asked about."""

    kind: ClassVar[str]

    def tensors(self) -> list[Tensor]:
        """The steps and parameters that it read."""
        return [each for each in vars(self).values() if isinstance(each, Tensor)]

    @abstractmethod
    def axes(self, axes_of: Callable[[Tensor], Axes]) -> Axes:
        """Names for the axes of the result, given a way to look up those of the operands."""

    @abstractmethod
    def explain(self, index: Index, read: Reader) -> Expression:
        """The arithmetic of one cell of the result."""

    def reach(self, operand: Tensor, cell: Index) -> Reach:
        """The result's cells that may read this cell of an operand. Unless overridden, as in broadcasting."""
        return tuple(entry if size > 1 else None for entry, size in zip(cell, operand.shape, strict=True))


class SameAxes(Operation):
    """An operation whose result is laid out like its operand `x`."""

    x: Tensor

    def axes(self, axes_of: Callable[[Tensor], Axes]) -> Axes:
        return axes_of(self.x)


class FixedAxes(Operation):
    """An operation whose result is always laid out the same way."""

    layout: ClassVar[Axes]

    def axes(self, axes_of: Callable[[Tensor], Axes]) -> Axes:
        return self.layout
