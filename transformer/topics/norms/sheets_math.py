"""The table that the visitor edits: one sheet of tokens by features for each sentence.

An action or a link names a cell by row and column, and rows are counted on through all the sentences.
"""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from transformer.analysis import table as tables
from transformer.analysis.pasting import read_sheets, replaces_table
from transformer.analysis.table import MAX_SIDE, Table
from transformer.errors import InputError

MAX_NUMBERS = 1024  # with the padding


@dataclass(frozen=True)
class Sentences:
    """A single sheet is the textbook's table, and its rows are called samples."""

    sheets: list[Table]

    def __post_init__(self) -> None:
        if len(widths := sorted({len(sheet[0]) for sheet in self.sheets})) > 1:
            raise InputError("unequal_features", one=widths[0], other=widths[-1])
        sentences, tokens, features = shape = self.shape
        if max(shape) > MAX_SIDE or sentences * tokens * features > MAX_NUMBERS:
            raise InputError("tensor_too_large", shape=list(shape), limit=MAX_SIDE, numbers=MAX_NUMBERS)

    @property
    def lengths(self) -> list[int]:
        return [len(sheet) for sheet in self.sheets]

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.sheets), max(self.lengths), len(self.sheets[0][0])

    @property
    def rows(self) -> Table:
        return [row for sheet in self.sheets for row in sheet]

    def is_shaped_like(self, other: Sentences) -> bool:
        return (self.lengths, self.shape) == (other.lengths, other.shape)

    def place(self, row: int) -> tuple[int, int]:
        """A row's sentence and token."""
        return [(sentence, token) for sentence, length in enumerate(self.lengths) for token in range(length)][row]

    def cell_name(self, row: int, column: int) -> InputError:
        if len(self.sheets) == 1:
            return tables.sample_and_feature(row, column)
        sentence, token = self.place(row)
        return InputError("sentence_token_feature", sentence=sentence, token=token, feature=column)

    def problems(self) -> dict[tuple[int, int], InputError]:
        return tables.problems(self.rows, self.cell_name)

    def padded(self) -> tuple[Tensor, Tensor]:
        """[sentence, token, feature], with zeros after a short sentence; and [sentence, token], false at those."""
        x = pad_sequence([torch.tensor(tables.numbers(sheet), dtype=torch.float64) for sheet in self.sheets], True)
        return x, torch.arange(x.shape[1]) < torch.tensor(self.lengths)[:, None]

    def with_sheet(self, sentence: int, sheet: Table) -> Sentences:
        """An empty sheet removes the sentence, unless it is the only one."""
        sheets = [*self.sheets[:sentence], sheet, *self.sheets[sentence + 1 :]]
        return Sentences([each for each in sheets if each] or self.sheets)

    def overlaid(self, cells: Table, row: int, column: int) -> Sentences:
        """The sentence grows if it must. If it gets wider, so do the others."""
        sentence, token = self.place(row)
        sheets = list(self.sheets)
        sheets[sentence] = tables.overlaid(sheets[sentence], cells, token, column)
        return Sentences([tables.resized(each, len(each), len(sheets[sentence][0])) for each in sheets])

    def pasted(self, block: str, row: int, column: int) -> Sentences:
        """Three axes become the table. So do two at its first cell; at a later sentence's, they become that one."""
        sheets = [each.cells for each in read_sheets(block) if each.cells]
        if len(sheets) != 1:
            return Sentences(sheets) if sheets else self
        sentence, token = self.place(row)
        if not replaces_table(sheets[0], token, column):
            return self.overlaid(sheets[0], row, column)
        return self.with_sheet(sentence, sheets[0]) if sentence else Sentences(sheets)

    def with_tokens(self, sentence: int, more: bool) -> Sentences:
        """One more, or one fewer. A sentence after the last is a new one."""
        if sentence >= len(self.sheets):
            return Sentences([*self.sheets, _longer(self.rows)[-1:]]) if more else self
        sheet = self.sheets[sentence]
        return self.with_sheet(sentence, _longer(sheet) if more else sheet[:-1])

    def with_features(self, more: bool) -> Sentences:
        columns = [tables.transposed(sheet) for sheet in self.sheets]
        return Sentences([tables.transposed(_longer(each) if more else each[:-1] or each) for each in columns])


def _longer(table: Table) -> Table:
    """The new row is the last one, moved along by a cell. A row of zeros would look like padding."""
    return [*table, [*table[-1][1:], table[-1][0]]]


PRESETS = {
    name: Sentences([tables.spelled(sheet) for sheet in sheets.split("|")])
    for name, sheets in {
        "sentences": "1 4 2 7; 3 10 5 2; 6 1 8 4 | 2 5 3 9; 8 0 7 3",
        "small": "1 4 7; 3 10 5 | 2 5 8; 6 1 3",
        "much_padding": "5 9 6 8; 7 6 9 5; 8 7 5 9; 6 8 7 4 | 9 5 8 6 | 7 7 4 8; 7 7 3 9",
        "plain": "1 4 2 7; 3 10 5 2; 6 1 8 4; 2 5 3 9",
        "outlier": "1 4 2 7; 3 10 5 2; 6 1 8 4; 90 120 80 150",
        "scales": "0.1 4 200 -7; 0.3 10 500 -2; 0.6 1 800 -4; 0.2 5 300 -9",
        "constant": "1 4 2 7; 5 5 5 5; 6 1 8 4; 2 5 3 9",
        "single": "1 4 2 7",
    }.items()
}
