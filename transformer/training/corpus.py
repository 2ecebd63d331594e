"""Reads sentence pairs from a TSV or CSV file, as people and spreadsheets save them."""

import csv
import io
import random
import re
from collections import Counter
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import Literal, NamedTuple

from transformer.errors import InputError

MAX_BYTES = 50_000_000
SEPARATORS = "\t;,|"
HELD_OUT_SHARE, MOST_HELD_OUT = 0.05, 500

_LANGUAGES = (
    "en|eng|zh|cn|zho|cmn|fr|de|es|it|pt|ru|ja|ko|ar|nl|vi|english|chinese|mandarin|french|german|spanish|italian"
    "|portuguese|russian|japanese|korean|arabic|dutch|vietnamese|français|deutsch|español|.{1,4}[文语語]"
)
_COLUMN_NAME = re.compile(
    rf"(?:(?:{_LANGUAGES}|source|target|src|tgt|trg|input|output|original|translation|text|sentence|language|lang"
    r"|front|back|句子|翻译)[\W_\d]*)+",
    re.IGNORECASE,
)


class Row(NamedTuple):
    line: int
    cells: list[str]


class Pair(NamedTuple):
    first: str
    second: str
    line: int
    path: Path


@dataclass(frozen=True)
class Corpus:
    path: Path
    pairs: list[Pair]
    skipped_lines: list[int]  # titles and headers


def read_pairs(path: Path) -> Corpus:
    """The first two columns of text are the two languages. Further columns are ignored."""
    separator, rows = _split(_read_text(path), path)
    header = _header(rows)
    if header is None:
        body = list(dropwhile(lambda row: _filled(row) < 2, rows))  # a title fills one cell
        width = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    else:
        body = [row for row in rows if row.line > header.line and row.cells != header.cells]
        width = len(header.cells)
    columns = [column for column in range(width) if any(_is_text(_cell(row, column)) for row in body)][:2]
    if len(columns) < 2:
        raise InputError("no_pairs", path=path)

    pairs = []
    for row in body:
        if separator != "\t" and any(row.cells[width:]):
            raise InputError("extra_cells", path=path, line=row.line, count=len(row.cells), usual=width)
        first, second = (_cell(row, column) for column in columns)
        if not first or not second:
            raise InputError("half_a_pair", path=path, line=row.line, text=(first or second)[:60])
        pairs.append(Pair(first, second, row.line, path))
    used = {pair.line for pair in pairs}
    return Corpus(path, pairs, [row.line for row in rows if row.line not in used])


def hold_out(pairs: list[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    """Training and validation pairs. Where it can, it holds out pairs whose sentences occur only once."""
    if len(pairs) < 2:
        raise InputError("too_few_pairs")
    uses = Counter(sentence for pair in pairs for sentence in pair[:2])
    shuffled = sorted(
        random.Random(seed).sample(pairs, len(pairs)), key=lambda pair: uses[pair.first] + uses[pair.second]
    )
    count = min(MOST_HELD_OUT, max(1, round(HELD_OUT_SHARE * len(pairs))))
    return shuffled[count:], shuffled[:count]


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError("corpus_too_large", path=path, limit=MAX_BYTES // 1_000_000)
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError("cannot_read", path=path, reason=error.strerror) from error
    except UnicodeDecodeError as error:
        raise InputError("not_utf8", path=path, line=error.object[: error.start].count(b"\n") + 1) from error
    if "\0" in text:
        raise InputError("not_utf8", path=path, line=text[: text.index("\0")].count("\n") + 1)
    return text


def _split(text: str, path: Path) -> tuple[str, list[Row]]:
    """The separator is the first of SEPARATORS that stands, unquoted, in most lines."""
    lines = [line for line in re.sub(r'"[^"\t]*"', "x", text[:100_000]).split("\n") if line.strip()]
    shares = {each: sum(each in line for line in lines) / max(len(lines), 1) for each in SEPARATORS}
    separator = next((each for each in SEPARATORS if shares[each] > 0.5), max(shares, key=shares.__getitem__))
    try:
        rows = _rows(text, separator, path, csv.QUOTE_MINIMAL)
    except InputError:
        if separator != "\t":
            raise
        rows = _rows(text, separator, path, csv.QUOTE_NONE)  # plain TSV: a quote is part of the sentence
    if not any(_filled(row) > 1 for row in rows):
        raise InputError("no_pairs", path=path)
    return separator, rows


def _rows(text: str, separator: str, path: Path, quoting: Literal[0, 3]) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error("a quote runs on into the next pair")
            rows.append(Row(line, [" ".join(cell.split()) for cell in cells]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError("bad_quotes", path=path, line=line) from error
    return [row for row in rows if _filled(row)]


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _is_text(cell: str) -> bool:
    return any(character.isalpha() for character in cell)


def _header(rows: list[Row]) -> Row | None:
    """The row near the top that names the columns. Only titles may stand above it, or a blank line just above."""
    for number, row in enumerate(rows[:10]):
        if sum(len(cell) < 30 and bool(_COLUMN_NAME.fullmatch(cell)) for cell in row.cells) > 1:
            under_titles = all(_filled(above) < 2 for above in rows[:number])
            return row if under_titles or row.line > rows[number - 1].line + 1 else None
    return None
