"""Arithmetic on single numbers, kept as a tree so that what is shown is what was worked out."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from transformer.trace.displays import display

Index = tuple[int, ...]


def _sum(*terms: float) -> float:
    """Terms that cancel, such as 0.1 + 0.2 − 0.3, make 0 and not the last bit of their binary forms."""
    summed = sum(terms)
    return 0.0 if abs(summed) < 1e-15 * sum(map(abs, terms)) else summed


# NumPy gives inf and nan where `math` would raise, just as the forward pass does.
OPERATORS: dict[str, Callable[..., float]] = {
    "sum": _sum,
    "product": lambda *factors: math.prod(factors),
    "minus": np.subtract,
    "divide": np.divide,
    "power": np.power,
    "negate": np.negative,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "ln": np.log,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "erf": math.erf,
    "max": np.maximum,
    "at_most": lambda left, right: left <= right,
    "less": lambda left, right: left < right,
    "keep_if": lambda score, *allowed: score if all(allowed) else -math.inf,
    "row_of": lambda _row, entry: entry,
}


class Expression:
    value: float

    def __add__(self, other: Expression | float) -> Formula:
        return apply("sum", self, other)

    def __sub__(self, other: Expression | float) -> Formula:
        return apply("minus", self, other)

    def __mul__(self, other: Expression | float) -> Formula:
        return apply("product", self, other)

    def __truediv__(self, other: Expression | float) -> Formula:
        return apply("divide", self, other)

    def __pow__(self, other: Expression | float) -> Formula:
        return apply("power", self, other)

    def __neg__(self) -> Formula:
        return apply("negate", self)

    def operands(self) -> Iterator[Operand]:
        yield from ()


@dataclass(frozen=True)
class Constant(Expression):
    value: float


@dataclass(frozen=True)
class Operand(Expression):
    """One cell of a step or of a parameter."""

    name: str
    index: Index
    value: float

    def operands(self) -> Iterator[Operand]:
        yield self


@dataclass(frozen=True)
class Formula(Expression):
    operator: str
    arguments: tuple[Expression, ...]
    value: float

    def operands(self) -> Iterator[Operand]:
        for argument in self.arguments:
            yield from argument.operands()


def apply(operator: str, *arguments: Expression | float) -> Formula:
    nodes = tuple(each if isinstance(each, Expression) else Constant(each) for each in arguments)
    return Formula(operator, nodes, float(OPERATORS[operator](*(node.value for node in nodes))))


def total(terms: Iterable[Expression]) -> Formula:
    return apply("sum", *terms)


def products(left: Iterable[Expression], right: Iterable[Expression]) -> list[Expression]:
    return [a * b for a, b in zip(left, right, strict=True)]


@dataclass(frozen=True)
class Explanation:
    """How one cell came about. `value` is worked out from `operands`.

    An edited step was replaced after it was computed: `edited` is then true, `value` is the
    replacement that later steps read, and `expression` still works out what it replaced.
    """

    name: str
    index: Index
    value: float
    expression: Expression
    edited: bool = False

    @property
    def operands(self) -> list[Operand]:
        return list(self.expression.operands())

    def __repr__(self) -> str:
        return str(display("notebook_tables").one_line(self))
