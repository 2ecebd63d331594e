"""Which row of a file is its header, and which two columns are the sentences."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

from transformer.errors import InputError
from transformer.training.languages import LANGUAGE, script_of
from transformer.training.rows import Row

HEADER_WITHIN = 10  # rows of the top
SAMPLE = 200  # rows from which a column's habits are judged

_SENTENCE_COLUMN = re.compile(
    rf"(?:(?:{LANGUAGE}|.{{1,4}}[文语語]|input|output|original|translation|reference|text|sentence|language|lang"
    r"|front|back|question|answer|prompt|response|simplified|traditional|us|句子|翻译|参考|问题|回答|答案|输入|输出)[\W_\d]*)+",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"[A-Za-z_#.:-]*\d[\w#.:-]*", re.ASCII)


def find_header(rows: list[Row], wanted: Sequence[str], path: Path | str) -> Row | None:
    """`wanted` are the names or numbers, if any, that the person gave for the two columns."""
    top = rows[:HEADER_WITHIN]
    if names := {name.casefold() for name in wanted if not name.isdecimal()}:
        for row in top:
            if names <= {cell.casefold() for cell in row.cells}:
                return row
        raise InputError("no_such_columns", path=path, columns=",".join(wanted))

    for number, row in enumerate(top):
        if len(named_columns(row)) > 1:  # only titles may stand above it, or a blank line just above
            if all(above.filled < 2 for above in top[:number]) or row.line > top[number - 1].line + 1:
                return row
            break

    first, *others = [row for row in rows[:SAMPLE] if row.filled > 1]
    columns = text_columns(others)[:2]
    if len(columns) < 2 or not _all_labels(first, columns) or first.cell(columns[0]) == first.cell(columns[1]):
        return None
    scripts = {script_of(row.cell(column) for row in others) for column in columns}
    if len(scripts) > 1:  # a header is written in one language, and a pair in two
        return first if len({script_of([first.cell(column)]) for column in columns}) == 1 else None
    if not wanted and sum(_all_labels(row, columns) for row in others) < len(others) / 10:
        names_given, numbers = ",".join(map(first.cell, columns)), ",".join(str(each + 1) for each in columns)
        raise InputError("header_or_pair", path=path, line=first.line, names=names_given, numbers=numbers)
    return None


def body_of(rows: list[Row], header: Row | None) -> tuple[list[Row], int]:
    """The rows that are neither titles nor headers, and how many cells each should have."""
    if header is not None:
        return [row for row in rows if row.line > header.line and row.cells != header.cells], len(header.cells)
    body = list(dropwhile(lambda row: row.filled < 2, rows))  # a title fills one cell
    return body, Counter(len(row.cells) for row in body).most_common(1)[0][0]


def choose_columns(header: Row | None, body: list[Row], wanted: Sequence[str], path: Path | str) -> list[int]:
    """Those wanted; else those that the header names; else, with no header, the first two of text."""
    names = [cell.casefold() for cell in header.cells] if header else []
    if wanted:
        columns = [int(each) - 1 if each.isdecimal() else names.index(each.casefold()) for each in wanted]
        if len(set(columns)) < 2 or not all(0 <= each < max(len(row.cells) for row in body) for each in columns):
            raise InputError("no_such_columns", path=path, columns=",".join(wanted))
        return columns
    columns = text_columns(body)
    if len(columns) < 2:
        raise InputError("no_pairs", path=path)
    if header is None:
        return columns[:2]
    named = [column for column in named_columns(header) if column in columns]
    columns = named if len(named) > 1 else [column for column in columns if column < len(names)]
    if len(columns) != 2:
        choices = ", ".join(f"{column + 1} = {header.cell(column)}" for column in columns)
        raise InputError("which_columns", path=path, choices=choices)
    return columns


def named_columns(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row.cells) if len(cell) < 30 and _SENTENCE_COLUMN.fullmatch(cell)]


def text_columns(rows: list[Row]) -> list[int]:
    """Leaves out numbers and ids, and labels that are the same in every row where two other columns remain."""
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0] if rows else 0
    worded = [column for column in range(width) if any(_is_text(row.cell(column)) for row in rows)]
    varied = [column for column in worded if any(row.cell(column) != rows[0].cell(column) for row in rows)]
    return varied if len(varied) > 1 else worded


def _is_text(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not _IDENTIFIER.fullmatch(cell)


def _all_labels(row: Row, columns: list[int]) -> bool:
    """A word or two, with no punctuation."""
    return all(re.fullmatch(r"[\w-]{1,20}(?: [\w-]{1,20})?", row.cell(column)) for column in columns)
