"""The chain rule, on the same trees of numbers that explain the forward pass."""

import math
from collections.abc import Iterator

from transformer.trace.arithmetic import Constant, Expression, Formula, Index, Operand, apply


def passed_back(gradient: Expression, node: Expression, name: str, index: Index) -> Iterator[Expression]:
    """`gradient` is ∂loss/∂node. For each place where the tree reads this cell: ∂loss/∂cell, by way of that place."""
    for path in _paths(node, name, index):
        term = gradient
        for formula, place in path:
            term = _through(formula, place, term)
        yield term


def _paths(node: Expression, name: str, index: Index) -> Iterator[list[tuple[Formula, int]]]:
    """From the root down: each formula on the way, and which of its arguments comes next."""
    if isinstance(node, Operand):
        if node.index == index and node.name == name:
            yield []
    elif isinstance(node, Formula):
        for place, argument in enumerate(node.arguments):
            for path in _paths(argument, name, index):
                yield [(node, place), *path]


def _through(formula: Formula, place: int, gradient: Expression) -> Expression:
    """The gradient at a formula's result, times the derivative of that result by one argument."""
    own, other = formula.arguments[place], formula.arguments[place - 1]  # of two arguments, the other
    match formula.operator, place:
        case ("sum" | "row_of", _) | ("minus", 0):
            return gradient
        case ("minus", 1) | ("negate", _):
            return -gradient
        case "product", _:
            return gradient * other
        case "divide", 0:
            return gradient / other
        case "divide", 1:
            return -(gradient * other / own**2)
        case "power", 0:
            return gradient * other * (own if other.value == 2 else own ** (other.value - 1))
        case "sqrt", _:
            return gradient / (Constant(2) * formula)
        case "exp", _:
            return gradient * formula
        case "ln", _:
            return gradient / own
        case "tanh", _:
            return gradient * (Constant(1) - formula**2)
        case "erf", _:
            return gradient * (Constant(2) / apply("sqrt", math.pi)) * apply("exp", -(own**2))
        case "max", _:
            return gradient * apply("less", other, own)
        case "keep_if", 0:
            return math.prod(formula.arguments[1:], start=gradient)
    raise NotImplementedError(f"the derivative of {formula.operator}")
