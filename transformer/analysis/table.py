"""A small table of numbers as a person types it. Cells stay text, so nothing typed is lost."""

import re
import unicodedata
from collections.abc import Callable

from transformer.errors import InputError

Table = list[list[str]]
CellName = Callable[[int, int], str | InputError]  # what a message calls the cell at a row and a column

MAX_SIDE = 16
LARGEST = 1_000_000
MAX_CELL_CHARACTERS = 40
THOUSANDS = r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"
_DECIMAL = r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?"


def spelled(rows: str) -> Table:
    """From "1 4; 3 10"."""
    return [row.split() for row in rows.split(";")]


def sample_and_feature(row: int, column: int) -> InputError:
    return InputError("sample_and_feature", row=row, column=column)


def plain(text: str) -> str:
    """With ordinary digits, and each fraction as "1/2". "1½" and "2²" stay, so as not to become 11/2 and 22."""
    text = re.sub(r"(?<![\d.])[¼-¾⅐-⅞]|[^¼-¾⅐-⅞²³¹⁰-⁹]+", lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = re.sub(r"(?<![\d.])\\[dt]?frac *(?:\{([^{}]*)\}|(\d)) *(?:\{([^{}]*)\}|(\d))", r"\1\2/\3\4", text)
    return re.sub(r"(?<=\d) *[/⁄] *", "/", text)


def read_cell(text: str, row: int, column: int, name: CellName = sample_and_feature) -> float:
    where = {"cell": name(row, column), "text": text[:MAX_CELL_CHARACTERS]}
    digits = plain(text).strip().replace("−", "-").replace("。", ".")
    if not digits:
        raise InputError("empty_cell", **where)
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", digits):
        raise InputError("ambiguous_cell", **where)
    if re.fullmatch(THOUSANDS, digits):
        digits = digits.replace(",", "")
    if re.fullmatch(r"[+-]?(inf|infinity|∞)", digits, re.IGNORECASE):
        raise InputError("huge_cell", limit=LARGEST, **where)
    fraction = re.fullmatch(rf"({_DECIMAL})(?:/({_DECIMAL}))?", digits.replace(",", "."), re.IGNORECASE)
    if not fraction:
        raise InputError("text_cell", **where)
    numerator, denominator = map(float, fraction.groups("1"))
    if denominator == 0:
        raise InputError("divides_by_zero", **where)
    if not abs(numerator / denominator) <= LARGEST:
        raise InputError("huge_cell", limit=LARGEST, **where)
    return numerator / denominator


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


def overlaid(table: Table, cells: Table, top: int, left: int) -> Table:
    """A copy, grown if it must be."""
    table = resized(table, max(len(table), top + len(cells)), max(len(table[0]), left + len(cells[0])))
    for row, texts in enumerate(cells, top):
        table[row][left : left + len(texts)] = texts
    return table
