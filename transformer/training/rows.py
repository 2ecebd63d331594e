"""Splits a TSV or CSV file into rows, as people and spreadsheets save them."""

import csv
import io
import re
from pathlib import Path
from typing import Literal, NamedTuple

from transformer.errors import InputError

MAX_BYTES = 50_000_000
SEPARATORS = "\t;,|"

_JSON = re.compile(r'\s*(?:\[\s*)?(?:\{\s*"[^"]*"\s*:|\[\s*"[^"]*"\s*,\s*")')


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def read_rows(path: Path) -> tuple[str, list[Row]]:
    """The separator, which is the first of SEPARATORS that stands unquoted in most lines, and the rows with text."""
    text = _read_text(path)
    if _JSON.match(text):
        raise InputError("json_pairs", path=path)
    if "\n" not in text.rstrip():  # the old Mac line end
        text = text.replace("\r", "\n")
    lines = [line for line in re.sub(r'"[^"\t]*"', "x", text[:100_000]).split("\n") if line.strip()]
    shares = {each: sum(each in line for line in lines) / max(len(lines), 1) for each in SEPARATORS}
    separator = next((each for each in SEPARATORS if shares[each] > 0.5), max(shares, key=shares.__getitem__))
    try:
        return separator, _rows(text, separator, path, csv.QUOTE_MINIMAL)
    except InputError:
        if separator != "\t":
            raise
        return separator, _rows(text, separator, path, csv.QUOTE_NONE)  # plain TSV: a quote is part of the sentence


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError("corpus_too_large", path=path, limit=MAX_BYTES // 1_000_000)
        text = path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise InputError("cannot_read", path=path, reason=error.strerror) from error
    except UnicodeDecodeError as error:
        raise InputError("not_utf8", path=path, line=error.object[: error.start].count(b"\n") + 1) from error
    if "\0" in text:
        raise InputError("not_utf8", path=path, line=text[: text.index("\0")].count("\n") + 1)
    return text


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
        stray_return = "\r" in text.split("\n", line)[line - 1].rstrip("\r")
        raise InputError("carriage_return" if stray_return else "bad_quotes", path=path, line=line) from error
    return [row for row in rows if row.filled]
