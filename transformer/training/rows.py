"""Splits a file into rows, as people and spreadsheets save them."""

import csv
import io
import re
from pathlib import Path
from typing import Literal, NamedTuple

from transformer.errors import InputError

MAX_BYTES = 50_000_000
PUNCTUATION = (";", ",")
SEPARATORS = ("\t", "|||", "|", *PUNCTUATION)  # the less often one stands in a sentence, the earlier

_JSON = re.compile(r'\s*(?:\[\s*)?(?:\{\s*"[^"]*"\s*:|\[\s*"[^"]*"\s*,\s*")')


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError("corpus_too_large", path=path, limit=MAX_BYTES // 1_000_000)
        return decoded(path.read_bytes(), path)
    except OSError as error:
        raise InputError("cannot_read", path=path, reason=error.strerror) from error


def decoded(content: bytes, path: Path | str) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("not_utf8", path=path, line=error.object[: error.start].count(b"\n") + 1) from error
    if "\0" in text:
        raise InputError("not_utf8", path=path, line=text[: text.index("\0")].count("\n") + 1)
    return text if "\n" in text.rstrip() else text.replace("\r", "\n")  # the old Mac line end


def separator_of(text: str) -> str | None:
    """The first of SEPARATORS that stands unquoted in most lines."""
    lines = [line for line in re.sub(r'"[^"\t]*"', "x", text[:100_000]).split("\n") if line.strip()]
    return next((each for each in SEPARATORS if 2 * sum(each in line for line in lines) > len(lines)), None)


def split_rows(text: str, separator: str, path: Path | str) -> list[Row]:
    """The rows with text. Between tabs or bars, quotes are part of the sentences unless they enclose whole cells."""
    if _JSON.match(text):
        raise InputError("json_pairs", path=path)
    if separator == "|||":
        text, separator = text.replace(separator, "\t"), "\t"
    open_quote = rf'(?m)(?:^|[{separator}]) *"(?!(?:[^"\t]|"")*"(?:[{separator}]|\r*$))'
    is_plain = separator not in PUNCTUATION and re.search(open_quote, text)
    quoting: Literal[0, 3] = csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL
    reader = csv.reader(io.StringIO(text), delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, [" ".join(cell.split()) for cell in cells]))
            line = reader.line_num + 1
    except csv.Error as error:
        stray_return = "\r" in text.split("\n", line)[line - 1].rstrip("\r")
        raise InputError("carriage_return" if stray_return else "bad_quotes", path=path, line=line) from error
    return [row for row in rows if "".join(row.cells).strip("-:")]  # a Markdown table has a row of dashes
