"""A gradient is a step too. Its value comes from autograd, and its arithmetic from the chain rule."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

from torch import Tensor

from transformer.trace.arithmetic import Constant, Expression, Index, Operand, products, total
from transformer.trace.chain_rule import passed_back
from transformer.trace.edit_graph import EditGraph
from transformer.trace.operations import Copy, Linear, Operation, Softmax, TokenLoss
from transformer.trace.operations.base import Axes, Reach, Reader, along
from transformer.trace.recorder import Step

PARAMETER_AXES: Axes = ("row", "column")


class GradientTerm(NamedTuple):
    """A step that read some tensor, and that the loss depends on."""

    step: Step
    operation: Operation  # the step's own, unless an edit made it a copy of another


@dataclass
class BackwardPass:
    steps: dict[str, Step]  # of the forward pass
    gradients: dict[int, Tensor]  # by the id of the tensor that each is the gradient of
    borrowed: dict[str, Tensor]  # by step: what took the place of its own value
    edits: EditGraph

    @cached_property
    def readings(self) -> dict[int, list[GradientTerm]]:
        """By the id of the tensor that was read; the latest reader first."""
        found: dict[int, list[GradientTerm]] = {}
        for name, step in reversed(self.steps.items()):
            if id(step.value) in self.gradients:
                operation = Copy(self.borrowed[name]) if name in self.borrowed else step.operation
                for operand in set(map(id, operation.tensors())):
                    found.setdefault(operand, []).append(GradientTerm(step, operation))
        return found

    def before_any_edit(self, step: Step, read: Reader) -> Callable[[Index], Expression]:
        """The gradient at the cells that a step's operation computed."""
        gradient = self.gradients[id(step.value)]
        if step.name not in self.edits:
            return lambda cell: read(gradient, *cell)
        slopes = self.edits.slopes(step.name)

        def through_edits(cell: Index) -> Expression:
            terms = [
                read(later, *index) * slope
                for name, index, slope in slopes(cell)
                if (later := self.gradients.get(id(self.steps[name].value))) is not None
            ]
            return _summed(terms)

        return through_edits


@dataclass
class Gradient(Operation):
    kind = "gradient"
    of: Tensor
    is_parameter: bool
    backward: BackwardPass

    def tensors(self) -> list[Tensor]:
        return [self.backward.gradients[id(each.step.value)] for each in self.readings]

    def axes(self, axes_of: Callable[[Tensor], Axes]) -> Axes:
        return PARAMETER_AXES[-self.of.ndim :] if self.is_parameter else axes_of(self.of)

    @property
    def readings(self) -> list[GradientTerm]:
        return self.backward.readings.get(id(self.of), [])

    def explain(self, index: Index, read: Reader) -> Expression:
        """With several readers, a sum with one term for each of the `readings`."""
        if self.of is self.backward.steps["loss"].value:
            return Constant(1)
        return _summed([self.share(each, index, read) for each in self.readings])

    def share(self, reading: GradientTerm, index: Index, read: Reader) -> Expression:
        """The sum, over the reader's cells that read this one, of the gradient there times the local derivative."""
        step, operation = reading
        if isinstance(operation, Softmax):
            return self.through_softmax(step, index, read)
        if step.name == "logits" and isinstance(operation, Linear) and self.of is operation.x and not step.edited:
            # The general rule gives the same, but asks each word of the vocabulary in turn.
            gradient = self.backward.gradients[id(step.value)]
            return read.dot(gradient, (*index[:2], None), operation.layer.weight, (None, index[2]))
        gradient_at, name = self.backward.before_any_edit(step, read), read.name_of(self.of)
        focused = Focus(read.name_of, self.of, index)
        return _summed(
            [
                term
                for cell in _cells(operation.reach(self.of, index), step.value)
                for term in passed_back(gradient_at(cell), operation.explain(cell, focused), name, index)
            ]
        )

    def through_softmax(self, step: Step, index: Index, read: Reader) -> Expression:
        """The general rule gives the same, with a term for every pair of cells in the row."""
        row, own = index[:-1], index[-1]
        if self.is_at_logits(step):  # (p − y) × the gradient of that token's loss
            scored, loss = self.backward.readings[id(step.value)][0]
            assert isinstance(loss, TokenLoss)
            if row[1] not in loss.positions or (row[0], answer := loss.positions.index(row[1])) in loss.lost:
                return Constant(0)
            gradient = self.backward.before_any_edit(scored, read)((row[0], answer))
            return (read(step.value, *index) - int(loss.tokens[answer] == own)) * gradient
        weights: list[Operand] | list[Constant] = read.along(step.value, *row, None)
        if step.edited:  # the weights as they were computed
            weights = [Constant(each) for each in self.of[row].softmax(dim=0).tolist()]
        gradient_at = self.backward.before_any_edit(step, read)
        gradients = [gradient_at((*row, key)) for key in range(len(weights))]
        return weights[own] * (gradients[own] - total(products(weights, gradients)))

    def is_at_logits(self, softmax: Step) -> bool:
        return softmax.name == "probabilities" and not softmax.edited


class Focus(Reader):
    """Of a sum of products it reads only the term with one cell in it. The others do not change with that cell."""

    def __init__(self, name_of: Callable[[Tensor], str], tensor: Tensor, cell: Index) -> None:
        super().__init__(name_of)
        self.tensor, self.cell = tensor, cell

    def dot(self, left: Tensor, left_line: Reach, right: Tensor, right_line: Reach) -> Expression:
        if self.tensor is not left and self.tensor is not right:
            return Constant(0)
        entry = self.cell[(left_line if self.tensor is left else right_line).index(None)]
        return self(left, *along(left_line, entry)) * self(right, *along(right_line, entry))


def _cells(reach: Reach, result: Tensor) -> Iterator[Index]:
    """An operand with fewer axes lines up with the last ones, as in broadcasting."""
    entries = zip((None,) * (result.ndim - len(reach)) + reach, result.shape, strict=True)
    return product(*(range(size) if entry is None or size == 1 else [entry] for entry, size in entries))


def _summed(terms: Sequence[Expression]) -> Expression:
    return total(terms) if len(terms) > 1 else terms[0] if terms else Constant(0)
