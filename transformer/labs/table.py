"""A small table of numbers as a person types or pastes it. Cells stay text, so nothing typed is lost."""

import csv
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from transformer.errors import InputError

Table = list[list[str]]
CellName = Callable[[int, int], str | InputError]  # what a message calls the cell at a row and a column

MAX_SIDE = 16
LARGEST = 1_000_000
MAX_CELL_CHARACTERS = 40
MAX_BLOCK_CHARACTERS = 20_000
_THOUSANDS = r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"


class Pasted(NamedTuple):
    cells: Table
    row_names: list[str]  # empty unless there is one for each row
    column_names: list[str]


def spelled(rows: str) -> Table:
    """From "1 4; 3 10"."""
    return [row.split() for row in rows.split(";")]


PRESETS: dict[str, Table] = {
    name: spelled(rows)
    for name, rows in {
        "plain": "1 4 2 7; 3 10 5 2; 6 1 8 4; 2 5 3 9",
        "outlier": "1 4 2 7; 3 10 5 2; 6 1 8 4; 90 120 80 150",
        "scales": "0.1 4 200 -7; 0.3 10 500 -2; 0.6 1 800 -4; 0.2 5 300 -9",
        "constant": "1 4 2 7; 5 5 5 5; 6 1 8 4; 2 5 3 9",
        "single": "1 4 2 7",
    }.items()
}


def sample_and_feature(row: int, column: int) -> InputError:
    return InputError("sample_and_feature", row=row, column=column)


def read_cell(text: str, row: int, column: int, name: CellName = sample_and_feature) -> float:
    where = {"cell": name(row, column), "text": text[:MAX_CELL_CHARACTERS]}
    digits = unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("。", ".")
    if not digits:
        raise InputError("empty_cell", **where)
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", digits):
        raise InputError("ambiguous_cell", **where)
    if re.fullmatch(_THOUSANDS, digits):
        digits = digits.replace(",", "")
    digits = digits.replace(",", ".")
    if re.fullmatch(r"[+-]?(inf|infinity|∞)", digits, re.IGNORECASE):
        raise InputError("huge_cell", limit=LARGEST, **where)
    if not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", digits, re.IGNORECASE):
        raise InputError("text_cell", **where)
    if abs(float(digits)) > LARGEST:
        raise InputError("huge_cell", limit=LARGEST, **where)
    return float(digits)


def problems(table: Table, name: CellName = sample_and_feature) -> dict[tuple[int, int], InputError]:
    found = {}
    for row, cells in enumerate(table):
        for column, text in enumerate(cells):
            try:
                read_cell(text, row, column, name)
            except InputError as error:
                found[row, column] = error
    return found


def numbers(table: Table) -> list[list[float]]:
    return [[read_cell(text, row, column) for column, text in enumerate(cells)] for row, cells in enumerate(table)]


def shape(table: Table) -> tuple[int, int]:
    return len(table), len(table[0])


def holds(table: Table, row: int, column: int) -> bool:
    return 0 <= row < len(table) and 0 <= column < len(table[0])


def transposed(table: Table) -> Table:
    return [list(cells) for cells in zip(*table, strict=True)]


def resized(table: Table, rows: int, columns: int) -> Table:
    if max(rows, columns) > MAX_SIDE:
        raise InputError("table_too_large", rows=rows, columns=columns, limit=MAX_SIDE)
    return [(cells + ["0"] * columns)[:columns] for cells in [*table, *[[]] * rows][:rows]]


def pasted(table: Table, block: str, top: int, left: int) -> Table:
    """Pasted at the first cell, a block becomes the table. Elsewhere it is laid over it."""
    cells = read_block(block)
    if not cells:
        return table
    return cells if (top, left) == (0, 0) else overlaid(table, cells, top, left)


def overlaid(table: Table, cells: Table, top: int, left: int) -> Table:
    """A copy, grown if it must be."""
    table = resized(table, max(len(table), top + len(cells)), max(len(table[0]), left + len(cells[0])))
    for row, texts in enumerate(cells, top):
        table[row][left : left + len(texts)] = texts
    return table


def read_block(block: str) -> Table:
    return read_named_block(block).cells


def read_named_block(block: str) -> Pasted:
    """Leaves out empty rows and columns and titles, and sets headers and row names apart."""
    if len(block) > MAX_BLOCK_CHARACTERS:
        raise InputError("too_many_characters", count=len(block), limit=MAX_BLOCK_CHARACTERS)
    rows = _split(unicodedata.normalize("NFKC", block))
    rows = [cells for cells in rows if any(cells)]
    header = []
    while len(rows) > 1 and all(map(_is_name, rows[0])):
        header = list(filter(None, rows.pop(0)))
    width = max(map(len, rows), default=0)
    columns = [
        column for column in zip(*(cells + [""] * (width - len(cells)) for cells in rows), strict=True) if any(column)
    ]
    row_names = list(columns.pop(0)) if len(columns) > 1 and all(map(_is_name, columns[0])) else []
    cells = resized([list(cells) for cells in zip(*columns, strict=True)], len(rows), len(columns))
    return Pasted(cells, row_names, header[-len(columns) :] if len(header) >= len(columns) else [])


def _split(block: str) -> Table:
    if re.fullmatch(r"[\w\s.=]*\(?\s*\[.*\].*", block, re.DOTALL) and "\t" not in block:  # Python, NumPy or torch
        rows = [row for inside in re.findall(r"\[([^\[\]]*)\]", block) for row in inside.split(";")]
        return [re.split(r"\s*,\s*|\s+", row.strip()) for row in rows]
    lines = [line for line in block.splitlines() if line.strip()]
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    separator = next((each for each in "\t;," if any(each in line for line in unquoted)), " ")
    with_commas = [line.strip() for line in unquoted if "," in line and not _is_name(line.strip())]
    if separator == "," and with_commas and all(re.fullmatch(_THOUSANDS, line) for line in with_commas):
        raise InputError("ambiguous_block", text=with_commas[0][:MAX_CELL_CHARACTERS])
    reader = csv.reader(
        map(str.strip, lines) if separator == " " else lines, delimiter=separator, skipinitialspace=True
    )
    return [[cell.strip() for cell in cells] for cells in reader]


def _is_name(text: str) -> bool:
    return not any(map(str.isdigit, text)) or text[0].isalpha()
