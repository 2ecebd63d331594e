"""Writes an expression out in digits, with each operand a link to its own cell."""

import math
from collections.abc import Sequence

from transformer.catalogue import phrase
from transformer.trace.arithmetic import Expression, Formula, Operand
from transformer.trace.trace import Trace
from transformer.views import naming
from transformer.views.panel import Payload

Piece = str | Payload

SHORT_SUM = 8  # sums up to this long are always written whole
LARGEST_TERMS = 5

_INFIX = {"product": "×", "minus": " − ", "divide": " / ", "power": "^", "at_most": " ≤ ", "less": " < "}
_BINDING = {"sum": 1, "minus": 1, "divide": 2, "product": 2, "power": 3}


def number(value: float) -> str:
    if not math.isfinite(value):
        text = "NaN" if math.isnan(value) else "∞" if value > 0 else "-∞"
    elif value == 0 or 0.01 <= abs(value) < 1e7:
        text = f"{value + 0:.3f}".rstrip("0").rstrip(".")
    else:
        text = f"{value:.3g}"
    return text.replace("-", "−")


class Writer:
    def __init__(self, trace: Trace, language: str, whole: bool = False, swap_factors: bool = False) -> None:
        self.trace, self.language, self.whole, self.swap_factors = trace, language, whole, swap_factors
        self.has_long_sum = False

    def line(self, subject: str, expression: Expression) -> Payload:
        """subject = the expression in digits = its last operation alone = its value."""
        pieces = self.write(expression)
        if isinstance(expression, Formula) and expression.operator == "divide":
            top, bottom = expression.arguments
            if isinstance(top, Formula) or isinstance(bottom, Formula):
                pieces.append(f" = {number(top.value)} / {number(bottom.value)}")
        shown = pieces if pieces != [number(expression.value)] else []
        return {"subject": subject, "pieces": shown, "value": number(expression.value), "long": self.has_long_sum}

    def write(self, node: Expression) -> list[Piece]:
        if isinstance(node, Operand):
            return [
                {
                    "text": number(node.value),
                    "name": node.name,
                    "index": node.index,
                    "role": naming.colour(self.trace, node.name),
                }
            ]
        if not isinstance(node, Formula):
            return [number(node.value)]
        operator, arguments = node.operator, node.arguments
        if operator == "sum":
            return self.sum(arguments)
        if operator == "product" and self.swap_factors:
            arguments = arguments[::-1]
        if operator in _INFIX:
            binding = _BINDING.get(operator, 0)
            left, right = self.bound(arguments[0], binding, leading=operator != "power"), arguments[1]
            if operator == "power" and right.value == 2 and not isinstance(right, Formula):
                return [*left, "²"]
            return [*left, _INFIX[operator], *self.bound(right, binding + 1)]
        if operator in ("sqrt", "negate"):
            return ["√" if operator == "sqrt" else "−", *self.bound(arguments[0], 4)]
        if operator == "row_of":
            return self.worded("row_of", self.write(arguments[0]), self.write(arguments[1]))
        if operator == "keep_if":
            key = "kept" if all(flag.value for flag in arguments[1:]) else "hidden"
            return self.worded(
                key, self.write(arguments[0]), _joined([self.write(each) for each in arguments[1:]], "×")
            )
        if operator == "bucket":
            return self.worded("bucket", self.write(arguments[0]), [number(node.value)])
        return [f"{operator}(", *_joined([self.write(argument) for argument in arguments], ", "), ")"]

    def bound(self, node: Expression, binding: int, leading: bool = False) -> list[Piece]:
        """In brackets if it is negative, or binds more loosely than its surroundings."""
        if isinstance(node, Formula):
            loose = _BINDING.get(node.operator, 4) < binding or node.operator == "row_of"
        else:
            loose = node.value < 0 and not (leading and binding == 1)
        return ["(", *self.write(node), ")"] if loose else self.write(node)

    def sum(self, terms: Sequence[Expression]) -> list[Piece]:
        self.has_long_sum |= len(terms) > SHORT_SUM
        if self.whole or len(terms) <= SHORT_SUM:
            return _joined([self.bound(term, 1, leading=place == 0) for place, term in enumerate(terms)], " + ")
        ranked = sorted(terms, key=lambda term: -abs(term.value))
        rest = ranked[LARGEST_TERMS:]
        total = number(sum(term.value for term in rest))
        summary = {"text": phrase("steps.rest_of_sum", self.language, count=len(rest), total=total), "rest": True}
        return [*self.sum(ranked[:LARGEST_TERMS]), " + ", summary]

    def worded(self, key: str, first: list[Piece], second: list[Piece]) -> list[Piece]:
        parts = phrase(f"steps.{key}", self.language, first="\0first\0", second="\0second\0").split("\0")
        return [piece for part in parts for piece in {"first": first, "second": second}.get(part, [part])]


def _joined(groups: list[list[Piece]], separator: str) -> list[Piece]:
    return [piece for group in groups for piece in (separator, *group)][1:]
