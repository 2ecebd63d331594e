"""The arithmetic of many cells at once, written as the walkthrough writes it, and packed small."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import cast

from torch import Tensor

from transformer.export.offline_tour.protocol import PackedLine, PackedOperand
from transformer.trace.arithmetic import Constant, Expression, Formula, Index, total
from transformer.trace.operations import Softmax
from transformer.trace.operations.base import Reach, Reader
from transformer.trace.trace import Trace
from transformer.ui.digits import Piece, Writer
from transformer.ui.protocol import WrittenLine


class QuickReader(Reader):
    """Reads each row of a matrix only once, though a product uses it for many cells."""

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace.name_of)
        self.row = cache(lambda tensor, line: self.along(tensor, *line))  # it goes with the reader, after one screen

    def dot(self, left: Tensor, left_line: Reach, right: Tensor, right_line: Reach) -> Expression:
        pairs = zip(self.row(left, left_line), self.row(right, right_line), strict=True)
        return total([Formula("product", pair, pair[0].value * pair[1].value) for pair in pairs])


def expressions(trace: Trace, name: str, cells: Iterable[Index]) -> Iterator[tuple[Index, Expression]]:
    """The cells of a softmax's row share one denominator, which may span the vocabulary. It is built once."""
    operation, read = trace.step(name).operation, QuickReader(trace)
    if not isinstance(operation, Softmax):
        yield from ((cell, operation.explain(cell, read)) for cell in cells)
        return
    for row, in_row in groupby(sorted(cells), lambda cell: cell[:-1]):
        fraction = cast(Formula, operation.explain((*row, 0), read))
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
    """Ranks the terms of a long sum only once, however many lines in a row it appears in."""

    last_sum: Sequence[Expression] = ()
    last_parts: tuple[Sequence[Expression], Sequence[Expression]] = ((), ())
    names_a_row = False

    def in_both_notations(self, subjects: Sequence[str], expression: Expression, is_product: bool) -> list[PackedLine]:
        """With tokens in columns, a product's factors swap, and a row is called a column. All else stays."""
        self.columns = self.swap_factors = False
        line = self.line(subjects[0], expression)
        turned = WrittenLine(subjects[1], line.pieces, line.value, line.long)
        if line.pieces and (is_product or self.names_a_row):
            self.columns, self.swap_factors = True, is_product
            turned.pieces = self.write(expression)
        return [packed_line(line), packed_line(turned)]

    def worded(self, key: str, first: list[Piece], second: list[Piece]) -> list[Piece]:
        self.names_a_row = True
        return super().worded(key, first, second)

    def parted(self, terms: Sequence[Expression]) -> tuple[Sequence[Expression], Sequence[Expression]]:
        if terms is self.last_sum:
            return self.last_parts
        shown, rest = super().parted(terms)
        if not rest:
            return shown, rest
        self.last_sum, self.last_parts = terms, (shown, Remainder(rest))
        return self.last_parts


def packed_line(line: WrittenLine) -> PackedLine:
    """What cannot be followed becomes plain text: the rest of a long sum, and the operands of a probe."""
    pieces: list[str | PackedOperand] = []
    for piece in line.pieces:
        if isinstance(piece, str):
            pieces.append(piece)
        elif piece.name and line.leads is not None:
            pieces.append((piece.text, piece.token, piece.name, piece.index))
        else:
            pieces.append(piece.text)
    return line.subject, line.value, pieces
