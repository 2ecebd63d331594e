"""Every product of two tensors, described as `einsum` would: with a label for each axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

from torch import Tensor

from transformer.own_code.recording.graph import Node
from transformer.own_code.recording.operations import PRODUCTS, argument

Labels = list[str]


@dataclass
class Product:
    operands: tuple[Any, Any]  # two tensors, or their nodes
    labels: tuple[Labels, Labels]
    result: Labels

    @property
    def sizes(self) -> dict[str, int]:
        sizes: dict[str, int] = {}
        for operand, labels in zip(self.operands, self.labels, strict=True):
            for label, size in zip(labels, operand.shape, strict=True):
                sizes[label] = max(size, sizes.get(label, 0))
        return sizes

    @property
    def cells(self) -> int:
        sizes = self.sizes
        return prod(sizes.get(label, 1) for label in self.result)

    @property
    def summed(self) -> Labels:
        return [label for label in self.labels[0] if label in self.labels[1] and label not in self.result]

    def only_in(self, side: int) -> Labels:
        """The axes of the result that come from this operand alone."""
        return [label for label in self.result if label in self.labels[side] and label not in self.labels[1 - side]]


def product_in(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Product | None:
    """None, unless the call multiplies exactly two tensors."""
    if name not in PRODUCTS:
        return None
    if name == "einsum":
        equation, *operands = args
        if len(operands) == 1 and isinstance(operands[0], list | tuple):
            operands = list(operands[0])
    else:
        first = 1 if name == "baddbmm" else 0
        equation = "...id,...dj->...ij"
        operands = [
            argument(args, kwargs, first, "batch1" if first else "input"),
            argument(args, kwargs, first + 1, "batch2", "other", "mat2"),
        ]
    if not isinstance(equation, str) or len(operands) != 2 or not all(hasattr(each, "shape") for each in operands):
        return None
    return parsed(equation, operands[0], operands[1])


def product_of(node: Node) -> Product | None:
    return product_in(node.name, node.args, node.kwargs)


def parsed(equation: str, first: Any, second: Any) -> Product | None:
    inputs, arrow, output = equation.replace(" ", "").replace("...", ".").partition("->")
    terms = inputs.split(",")
    if len(terms) != 2:
        return None
    if not arrow:
        output = "." + "".join(sorted(letter for letter in inputs if letter.isalpha() and inputs.count(letter) == 1))
    ranks = len(first.shape), len(second.shape)
    unnamed = [rank - len(term) + 1 if "." in term else 0 for rank, term in zip(ranks, terms, strict=True)]

    def labels(term: str, count: int) -> Labels:
        dots = [str(index) for index in range(-count, 0)]
        return [label for letter in term for label in (dots if letter == "." else [letter])]

    both = labels(terms[0], unnamed[0]), labels(terms[1], unnamed[1])
    if any(len(each) != rank or len(set(each)) != rank for each, rank in zip(both, ranks, strict=True)):
        return None
    return Product((first, second), both, labels(output, max(unnamed)))


def as_matrices(tensor: Tensor, labels: Labels, stack: dict[str, int], last_two: Sequence[str]) -> Tensor:
    """[matrix, row, column]: one matrix for each combination of the `stack` axes, repeated along those it lacks."""
    missing = [label for label in stack if label not in labels]
    have = missing + labels
    tensor = tensor[(None,) * len(missing)].permute([have.index(label) for label in (*stack, *last_two)])
    return tensor.expand(*stack.values(), -1, -1).reshape(-1, *tensor.shape[-2:])
