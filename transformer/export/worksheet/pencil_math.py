"""A trace's arithmetic as it goes on paper: each result is rounded, and the next step reads the rounded number."""

import math
from collections.abc import Mapping
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal

from transformer.trace.arithmetic import Constant, Expression, Formula, Index, Operand, apply
from transformer.trace.trace import Trace

DECIMALS = 3


def rounded(value: float) -> float:
    """A half goes away from 0, as at school. In binary, 0.1225 may be a hair short of one."""
    if not math.isfinite(value):
        return value
    return float(Decimal(f"{value:.10f}").quantize(Decimal(10) ** -DECIMALS, ROUND_HALF_UP))


class Pencil:
    def __init__(self, trace: Trace, known: Mapping[tuple[str, Index], float] | None = None) -> None:
        """`known` are cells that have been worked out elsewhere on the paper."""
        self.trace, self.known = trace, dict(known or {})

    def value(self, name: str, cell: Index) -> float:
        if (name, cell) not in self.known:
            self.known[name, cell] = rounded(self.working(name, cell)[-1].value)
        return self.known[name, cell]

    def working(self, name: str, cell: Index) -> list[Expression]:
        """Each exp on a line of its own, and last the cell itself."""
        lines: list[Expression] = []

        def copied(node: Expression) -> Expression:
            if isinstance(node, Operand):
                return replace(node, value=self.value(node.name, node.index))
            if not isinstance(node, Formula):
                return node
            formula = apply(node.operator, *map(copied, node.arguments))
            if node.operator != "exp":
                return formula
            lines.append(formula)
            return Constant(rounded(formula.value))

        last = copied(self.trace.explain(name, cell).expression)
        return [*lines, last]
