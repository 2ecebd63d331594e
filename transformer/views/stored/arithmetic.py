"""The arithmetic of many cells at once, written as the walkthrough writes it, and packed small."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, cast

from transformer.trace.arithmetic import Constant, Expression, Formula, Index
from transformer.trace.operations import Softmax
from transformer.trace.trace import Trace
from transformer.views.digits import Writer
from transformer.views.panel import Payload

PackedLine = list[Any]  # subject, value, and then the pieces: a string, or an operand as [text, name, *index]


def expressions(trace: Trace, name: str, cells: Iterable[Index]) -> Iterator[tuple[Index, Expression]]:
    """The cells of a softmax's row share one denominator, which may span the vocabulary. It is built once."""
    if not isinstance(trace.step(name).operation, Softmax):
        yield from ((cell, trace.explain(name, cell).expression) for cell in cells)
        return
    for row, in_row in groupby(sorted(cells), lambda cell: cell[:-1]):
        fraction = cast(Formula, trace.explain(name, (*row, 0)).expression)
        denominator = cast(Formula, fraction.arguments[1])
        yield from ((cell, denominator.arguments[cell[-1]] / denominator) for cell in in_row)


class Remainder(list[Expression]):
    """The small terms of a long sum, already added up. Its length is still how many they were."""

    def __init__(self, terms: Sequence[Expression]) -> None:
        super().__init__([Constant(sum(term.value for term in terms))])
        self.terms = len(terms)

    def __len__(self) -> int:
        return self.terms


class QuickWriter(Writer):
    """Ranks the terms of a long sum, and tries out a line's digits, only once for lines that follow each other."""

    last_sum: Sequence[Expression] = ()
    last_parts: tuple[Sequence[Expression], Sequence[Expression]] = ((), ())
    last_expression: Expression | None = None
    last_extra = 0

    def in_notation(self, columns: bool, is_product: bool, subject: str, expression: Expression) -> PackedLine:
        self.columns, self.swap_factors = columns, columns and is_product
        line = self.line(subject, expression)
        self.last_expression, self.last_extra = expression, self.extra
        return packed_line(line)

    def adds_up(self, expression: Expression, extra: int) -> bool:
        return extra == self.last_extra if expression is self.last_expression else super().adds_up(expression, extra)

    def parted(self, terms: Sequence[Expression]) -> tuple[Sequence[Expression], Sequence[Expression]]:
        if terms is self.last_sum:
            return self.last_parts
        shown, rest = super().parted(terms)
        if not rest:
            return shown, rest
        self.last_sum, self.last_parts = terms, (shown, Remainder(rest))
        return self.last_parts


def packed_line(line: Payload) -> PackedLine:
    """What cannot be followed becomes plain text: the rest of a long sum, and the operands of a probe."""
    packed = [line["subject"], line["value"]]
    for piece in line["pieces"]:
        if isinstance(piece, str):
            packed.append(piece)
        elif "name" in piece and "leads" not in line:
            packed.append([piece["text"], piece["name"], *piece["index"]])
        else:
            packed.append(piece["text"])
    return packed
