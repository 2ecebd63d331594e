"""A block of numbers as people copy it: from a spreadsheet, Python, MATLAB, LaTeX, Markdown or a pandas printout."""

import csv
import re
from itertools import accumulate
from typing import NamedTuple

from transformer.analysis.table import MAX_CELL_CHARACTERS, THOUSANDS, Table, overlaid, plain, resized, shape
from transformer.errors import InputError

MAX_BLOCK_CHARACTERS = 20_000
NUMBER = r"[+−-]?\.?\d[\d./e+-]*"
BETWEEN_NUMBERS = r"\s*,\s*|\s+"
SHAPE_NOTE = r"torch\.Size\(\[[\d, ]*\]\)|\[\d+ rows x \d+ columns\]"  # printed beside the numbers


class MatrixSlices(NamedTuple):
    cells: Table
    row_names: list[str]  # empty unless there is one for each row
    column_names: list[str]


def pasted(table: Table, block: str, top: int, left: int) -> Table:
    """Pasted at the first cell, a block of several numbers becomes the table. Any other is laid over it."""
    cells = read_sheet(block).cells
    if not cells:
        return table
    return cells if replaces_table(cells, top, left) else overlaid(table, cells, top, left)


def replaces_table(cells: Table, top: int, left: int) -> bool:
    return (top, left) == (0, 0) and shape(cells) != (1, 1)


def read_sheet(block: str) -> MatrixSlices:
    """For a table of two axes."""
    first, *others = read_sheets(block)
    if others:
        raise InputError("three_axes", count=1 + len(others))
    return first


def read_sheets(block: str) -> list[MatrixSlices]:
    """One sheet; or, of a tensor with three axes, one for each entry of its first axis."""
    if len(block) > MAX_BLOCK_CHARACTERS:
        raise InputError("too_many_characters", count=len(block), limit=MAX_BLOCK_CHARACTERS)
    block = re.sub(SHAPE_NOTE, "", plain(block))
    if re.search(r"(?<![^\s,&])(\.\.\.|\\[cvdl]?dots)(?![^\s,&\\])", block) and re.search(r"\[|&|\d  ", block):
        raise InputError("shortened_block")
    if r"\begin" in block or re.search(r"\d\s*&\s*[-+.\d]", block):
        return [_named(rows) for rows in _latex(block)]
    if re.match(r"[\w\s.=:]*(\(\s*)?\[\s*[-+−.\d\[]", block) and "]" in block and "]\t" not in block:
        return [_named(rows) for rows in _nested(block)]
    lines = [line for line in block.splitlines() if line.strip()]
    return [_named(_markdown(lines) or _data_frame(lines) or _rows_by_semicolons(block) or _separated(lines))]


def _latex(block: str) -> list[Table]:
    r"""\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}, any environment like it, or only its body."""
    block = re.sub(r"\\\\(\[[^\[\]]*\])?", ";", block)
    block = re.sub(r"\\(begin|end)\{(equation|align|aligned)\*?\}|\\(left|right)\W|\\(hline|[\[\](),! ])|\$", "", block)
    parts = re.split(r"\\begin\{(?:array|tabular)\}\{[^{}]*\}|\\(?:begin|end)\{\w+\*?\}", block)
    bodies, outside = (parts[1::2], parts[::2]) if len(parts) > 1 else (parts, [])
    for text in outside:
        # A name with "=" may stand before a matrix. A factor or a transpose would change its numbers.
        if extra := text.rpartition("=")[2].strip(" \t\r\n.,;&。"):
            raise InputError("beside_matrix", text=extra[:MAX_CELL_CHARACTERS])
    return [[[cell.strip() for cell in row.split("&")] for row in body.split(";")] for body in bodies]


def _nested(block: str) -> list[Table]:
    """Brackets, as Python, NumPy, PyTorch and MATLAB write them."""
    axes = max(accumulate({"[": 1, "]": -1}.get(character, 0) for character in block))
    if axes > 3:
        raise InputError("many_axes", count=axes)
    sheets = [
        [row for inside in re.findall(r"\[([^\[\]]*)\]", part) for row in inside.split(";")]
        for part in re.split(r"(?<=\])[\s,]*\]", block)
    ]
    found: list[Table] = [[re.split(BETWEEN_NUMBERS, row.strip()) for row in rows] for rows in sheets if rows]
    return found or [[]]


def _markdown(lines: list[str]) -> Table:
    """Empty unless it has bars. Numbers above the rule are data, unless they only count the columns."""
    rows = [[cell.strip(" \t*`$") for cell in line.strip().strip("|").split("|")] for line in lines if "|" in line]
    if 2 * len(rows) < len(lines):
        return []
    if len(rows) > 1 and all(re.fullmatch(r":?-+:?", cell) for cell in rows[1]):
        del rows[1]
        if _counts(rows[0]):
            del rows[0]
    return rows


def _data_frame(lines: list[str]) -> Table:
    """Empty unless pandas printed it: its header is short of a cell, since none stands above the index."""
    if len(lines) < 2 or any(mark in lines[-1] for mark in ",;"):
        return []
    header = re.split(r"\t| {2,}", lines[0].strip())
    rows = [line.split("\t" if "\t" in line else None) for line in lines[1:]]
    if len(rows) > 1 and len(list(filter(None, rows[0]))) == 1:  # the index's own name
        del rows[0]
    if any(len(cells) != len(header) + 1 for cells in rows):
        return []
    has_header = len(header) > 1 and (all(map(_is_name, header)) or _counts(header))
    has_index = lines[0].startswith("  ") and _counts([cells[0] for cells in rows])
    if not (has_header or has_index):
        return []
    return [["", *(name if _is_name(name) else "" for name in header)], *(_without_number(cells) for cells in rows)]


def _rows_by_semicolons(block: str) -> Table:
    """Empty unless it is like "1 2; 3 4". In a CSV file, semicolons part the cells of a row instead."""
    pieces = [piece.strip() for piece in re.split(r"[;\n]", block.rpartition("=")[2]) if piece.strip()]
    rows = [re.split(BETWEEN_NUMBERS, piece) for piece in pieces]
    if ";" not in block or not all(re.fullmatch(NUMBER, cell) for cells in rows for cell in cells):
        return []
    if any(" " in piece or (piece.count(",") > 1 and not re.fullmatch(THOUSANDS, piece)) for piece in pieces):
        return rows
    if "\n" not in block.strip() and len(rows) > 1 and all(len(cells) == 2 for cells in rows):
        raise InputError("comma_or_decimal", text=pieces[0][:MAX_CELL_CHARACTERS])
    return []


def _separated(lines: list[str]) -> Table:
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    separator = next((each for each in "\t;," if any(each in line for line in unquoted)), " ")
    with_commas = [line.strip() for line in unquoted if "," in line and not _is_name(line.strip())]
    if separator == "," and with_commas and all(re.fullmatch(THOUSANDS, line) for line in with_commas):
        raise InputError("ambiguous_block", text=with_commas[0][:MAX_CELL_CHARACTERS])
    reader = csv.reader(
        map(str.strip, lines) if separator == " " else lines, delimiter=separator, skipinitialspace=True
    )
    return [[cell.strip() for cell in cells] for cells in reader]


def _named(rows: Table) -> MatrixSlices:
    """Leaves out empty rows and columns and titles, and sets headers and row names apart."""
    rows = [cells for cells in rows if any(cells)]
    header: list[str] = []
    while len(rows) > 1 and (all(map(_is_name, rows[0])) or _numbers_columns(*rows[:2])):
        header = rows.pop(0)
    if header[:1] == [""] and all(header[1:]) and all(len(cells) == len(header) for cells in rows):
        rows = [_without_number(cells) for cells in rows]  # an index stands under the empty corner
    width = max(map(len, rows), default=0)
    columns = [
        column for column in zip(*(cells + [""] * (width - len(cells)) for cells in rows), strict=True) if any(column)
    ]
    row_names = list(columns.pop(0)) if len(columns) > 1 and all(map(_is_name, columns[0])) else []
    cells = resized([list(cells) for cells in zip(*columns, strict=True)], len(rows), len(columns))
    names = [name for name in header if name and _is_name(name)]
    return MatrixSlices(cells, row_names, names[-len(columns) :] if len(names) >= len(columns) else [])


def _numbers_columns(cells: list[str], below: list[str]) -> bool:
    """0, 1, 2 and so on, after an empty corner that stands above an index."""
    return not cells[0] and bool(below[0]) and _counts(cells[1:])


def _without_number(cells: list[str]) -> list[str]:
    """A row whose first cell is its index. Only a name is worth keeping there."""
    return [cells[0] if _is_name(cells[0]) else "", *cells[1:]]


def _counts(cells: list[str]) -> bool:
    return cells == [str(number) for number in range(len(cells))]


def _is_name(text: str) -> bool:
    return not any(map(str.isdigit, text)) or text[0].isalpha()
