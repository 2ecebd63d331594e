"""Writes an expression out in digits, with each operand a link to its own cell."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from unicodedata import bidirectional

import numpy as np

from transformer.catalogue import phrase
from transformer.trace.arithmetic import OPERATORS, Expression, Formula, Operand
from transformer.trace.trace import Trace
from transformer.ui import naming
from transformer.ui.protocol import WrittenLine, WrittenNumber

Piece = str | WrittenNumber

SHORT_SUM = 8  # sums up to this long are always written whole
LARGEST_TERMS = 5
NEAR = 0.005  # operands get more digits until they give the value to within this share of it
MOST_EXTRA_DIGITS = 9

_INFIX = {"product": "×", "minus": " − ", "divide": " / ", "power": "^"}
_BINDING = {"sum": 1, "minus": 1, "divide": 2, "product": 2, "power": 3}


def number(value: float, extra: int = 0) -> str:
    """Three decimals or three significant digits, whichever is more, and `extra` beyond."""
    if not math.isfinite(value):
        text = "NaN" if math.isnan(value) else "∞" if value > 0 else "-∞"
    elif value == 0 or 0.1 <= abs(value) < 1e7:
        text = f"{value + 0:.{3 + extra}f}".rstrip("0").rstrip(".")
    else:
        text = f"{value:.{3 + extra}g}"
    return text.replace("-", "−")


def isolated(label: str) -> str:
    """A right-to-left token would otherwise change places with its neighbours."""
    return f"\u2068{label}\u2069" if any(bidirectional(each) in ("R", "AL", "AN") for each in label) else label


class Writer:
    """`columns` is the notation with tokens in columns; `swap_factors` is for a product that it turns round."""

    def __init__(
        self, trace: Trace, language: str, whole: bool = False, columns: bool = False, swap_factors: bool = False
    ) -> None:
        self.trace, self.language = trace, language
        self.whole, self.columns, self.swap_factors = whole, columns, swap_factors
        self.has_long_sum = False
        self.extra = 0
        self.labellers = cache(partial(_labellers, trace))

    def line(self, subject: str, expression: Expression, digits: int = 0) -> WrittenLine:
        """subject = the expression in digits = its last operation alone = its value. All get `digits` more."""
        self.extra = next(
            (extra for extra in range(digits, MOST_EXTRA_DIGITS) if self.adds_up(expression, extra)), MOST_EXTRA_DIGITS
        )
        pieces = self.write(expression)
        if isinstance(expression, Operand):
            before, after = phrase("steps.copied", self.language, first="\0").split("\0")
            pieces = [before, *pieces, after]
        if isinstance(expression, Formula) and expression.operator == "divide":
            top, bottom = expression.arguments
            if isinstance(top, Formula) or isinstance(bottom, Formula):
                pieces.append(f" = {number(top.value, self.extra)} / {number(bottom.value, self.extra)}")
        value = number(expression.value, digits)
        return WrittenLine(subject, pieces if pieces != [value] else [], value, self.has_long_sum)

    def adds_up(self, expression: Expression, extra: int) -> bool:
        """Whether a calculator, given the digits as written, comes to the value."""
        with np.errstate(all="ignore"):
            return not math.isfinite(expression.value) or math.isclose(
                self.on_paper(expression, extra), expression.value, rel_tol=NEAR
            )

    def on_paper(self, node: Expression, extra: int) -> float:
        if not isinstance(node, Formula) or node.operator not in OPERATORS:
            return _rounded(node.value, extra)
        shown, rest = self.parted(node.arguments) if node.operator == "sum" else (node.arguments, [])
        summary = [_rounded(sum(each.value for each in rest), extra)] if rest else []
        return float(OPERATORS[node.operator](*(self.on_paper(each, extra) for each in shown), *summary))

    def parted(self, terms: Sequence[Expression]) -> tuple[Sequence[Expression], Sequence[Expression]]:
        """The terms of a sum that are written out, and the rest."""
        if self.whole or len(terms) <= SHORT_SUM:
            return terms, []
        ranked = sorted(terms, key=lambda term: -abs(term.value))
        return ranked[:LARGEST_TERMS], ranked[LARGEST_TERMS:]

    def write(self, node: Expression) -> list[Piece]:
        if isinstance(node, Operand):
            role = naming.colour(self.trace, node.name)
            return [WrittenNumber(number(node.value, self.extra), node.name, node.index, role)]
        if not isinstance(node, Formula):
            return [number(node.value, self.extra)]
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
        if operator in ("row_of", "at_most", "less"):
            return self.worded(operator, self.write(arguments[0]), self.write(arguments[1]))
        if operator == "keep_if":
            masks = _joined([self.write(each) for each in arguments[1:]], "×")
            return self.worded("keep_if", self.write(arguments[0]), masks)
        if operator == "bucket":
            return self.worded("bucket", self.write(arguments[0]), [number(node.value)])
        return [f"{operator}(", *_joined([self.write(argument) for argument in arguments], ", "), ")"]

    def bound(self, node: Expression, binding: int, leading: bool = False) -> list[Piece]:
        """In brackets if it is negative, or binds more loosely than its surroundings."""
        if isinstance(node, Formula):
            loose = _BINDING.get(node.operator, 4) < binding
        else:
            loose = node.value < 0 and not (leading and binding == 1)
        return ["(", *self.write(node), ")"] if loose else self.write(node)

    def sum(self, terms: Sequence[Expression]) -> list[Piece]:
        self.has_long_sum |= len(terms) > SHORT_SUM
        shown, rest = self.parted(terms)
        written = [self.bound(term, 1, leading=place == 0) for place, term in enumerate(shown)]
        self.name_tokens(written)
        pieces = _joined(written, " + ")
        if not rest:
            return pieces
        total = number(sum(term.value for term in rest), self.extra)
        summary = phrase("steps.rest_of_sum", self.language, count=len(rest), total=total)
        return [*pieces, " + ", WrittenNumber(summary, rest=True)]

    def name_tokens(self, terms: list[list[Piece]]) -> None:
        """In a sum over tokens, the first operand of each term gets the label of its token."""
        firsts = [
            next((each for each in term if isinstance(each, WrittenNumber) and each.name), None) for term in terms
        ]
        operands = [each for each in firsts if each is not None]
        if len(operands) < len(terms) or len({each.name for each in operands}) != 1:
            return
        for dimension, label in self.labellers(operands[0].name):
            if len({each.index[dimension] for each in operands}) > 1:
                for each in operands:
                    each.token = isolated(label(each.index[dimension]))
                return

    def worded(self, key: str, first: list[Piece], second: list[Piece]) -> list[Piece]:
        row = phrase("steps.column" if self.columns else "steps.row", self.language)
        parts = phrase(f"steps.{key}", self.language, first="\0first\0", second="\0second\0", row=row).split("\0")
        return [piece for part in parts for piece in {"first": first, "second": second}.get(part, [part])]


def _labellers(trace: Trace, name: str) -> list[tuple[int, Callable[[int], str]]]:
    """For each axis of a step that runs over tokens: its dimension, and what labels an entry of it."""
    if name not in trace or not trace.transcript.text or trace[name].shape[0] != 1:
        return []
    found: list[tuple[int, Callable[[int], str]]] = []
    for dimension, axis in enumerate(trace.axes(name)):
        if axis == "vocabulary" and trace.vocabulary is not None:
            found.append((dimension, trace.vocabulary.outputs.label))
        elif axis in naming.TOKEN_AXES:
            found.append((dimension, naming.distinct(trace.tokens_along(name, axis).labels).__getitem__))
    return found


def _rounded(value: float, extra: int) -> float:
    return float(number(value, extra).replace("−", "-")) if math.isfinite(value) else value


def _joined(groups: list[list[Piece]], separator: str) -> list[Piece]:
    return [piece for group in groups for piece in (separator, *group)][1:]
