"""Reads what was pasted: one sentence a line, or a table of sentences and their references."""

import re
from pathlib import Path
from typing import NamedTuple

from transformer.errors import InputError
from transformer.text.spelling import has_chinese
from transformer.training.columns import (
    HEADER_WITHIN,
    body_of,
    choose_columns,
    find_header,
    named_columns,
    text_columns,
)
from transformer.training.languages import LANGUAGE
from transformer.training.rows import PUNCTUATION, Row, decoded, separator_of, split_rows

MAX_SENTENCES = 500
MAX_CHARACTERS = 300_000
MAX_REFERENCE_CHARACTERS = 2000

EXAMPLE = Path(__file__).with_name("example.txt").read_text(encoding="utf-8").strip()

_HEADER = re.compile(rf"{LANGUAGE}|(?:source )?(?:sentence|text)s?|input|句子|原文|文本", re.IGNORECASE)
_REFERENCE_HEADER = re.compile("reference|target|translation|tgt|参考|译文|翻译", re.IGNORECASE)
_MARKS = ("\t", "|||", "|")  # unlike a comma, these stand in no sentence


class Sentence(NamedTuple):
    line: int
    text: str
    reference: str = ""


class Pasted(NamedTuple):
    sentences: tuple[Sentence, ...]
    headers: list[int]  # the lines of titles and headers
    problems: dict[int, InputError]  # by line, for those that could not be read


def text_of_file(content: bytes, name: str) -> str:
    return _within_limit(decoded(content, name))


def read(text: str) -> Pasted:
    text = re.sub(r"\r+\n?", "\n", _within_limit(text).replace("｜", "|"))
    text = re.sub(r"(?m)^(?:```\w*|sep=.) *$", "", text)  # a code fence, or Excel's hint
    try:
        sentences, headers, problems = _named_column(text) or _table(text) or _lines(text)
    except InputError as error:  # the reader's own messages name files and options of the command line
        if error.cause in ("header_or_pair", "which_columns", "bad_quotes", "json_pairs", "no_pairs"):
            raise InputError(f"pasted_{error.cause}", **error.details) from error
        raise
    if len(sentences) + len(problems) > MAX_SENTENCES:
        raise InputError("too_many_sentences", count=len(sentences) + len(problems), limit=MAX_SENTENCES)
    if not sentences and not problems:
        raise InputError("no_sentences")
    for each in sentences:
        if len(each.reference) > MAX_REFERENCE_CHARACTERS:
            problems[each.line] = InputError("long_reference", limit=MAX_REFERENCE_CHARACTERS)
    return Pasted(tuple(each for each in sentences if each.line not in problems), headers, problems)


def _within_limit(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError("too_much_text", count=len(text), limit=MAX_CHARACTERS)
    return text


def _table(text: str) -> Pasted | None:
    """As a file of pairs is read for training, except that a bad row spoils no other. None if it is no table."""
    separator = separator_of(text)
    if separator is None or (separator in PUNCTUATION and not _parts_columns(text, separator)):
        return None
    rows = split_rows(text, separator, "")
    if len(columns := text_columns(rows)) == 1:  # beside numbers or ids
        return Pasted(tuple(Sentence(row.line, row.cell(columns[0])) for row in rows), [], {})
    if not any(row.filled > 1 for row in rows):
        return None
    header = find_header(rows, (), "")
    body, width = body_of(rows, header)
    if not body:
        raise InputError("no_sentences")
    if header and len(columns := text_columns(body)) == 1 and not _REFERENCE_HEADER.match(header.cell(columns[0])):
        source, reference = columns[0], max(len(row.cells) for row in rows)  # the references are not filled in yet
    else:
        source, reference = choose_columns(header, body, (), "")
    if header and _REFERENCE_HEADER.match(header.cell(source)) and not _REFERENCE_HEADER.match(header.cell(reference)):
        source, reference = reference, source

    sentences, problems = [], {}
    for row in body:
        sentence = Sentence(row.line, row.cell(source), row.cell(reference))
        is_one_language = bool(sentence.text and sentence.reference) and not _has_two_languages(
            [sentence.text, sentence.reference]
        )
        if separator in PUNCTUATION and (any(row.cells[width:]) or (is_one_language and not header)):
            problems[row.line] = InputError("unclear_split", separator=separator)
        else:
            sentences.append(sentence)
    used = {row.line for row in body}
    return Pasted(tuple(sentences), [row.line for row in rows if row.line not in used], problems)


def _parts_columns(text: str, separator: str) -> bool:
    """A comma parts columns only under a header, or where most lines are Chinese on one side of it only."""
    lines = _roughly_split(text, separator)
    is_bilingual = 2 * sum(_has_two_languages(row.cells) for row in lines) > len(lines)
    return is_bilingual or any(len(named_columns(row)) > 1 for row in lines[:HEADER_WITHIN])


def _roughly_split(text: str, separator: str) -> list[Row]:
    """At every separator, quoted or not. That is enough to find a header."""
    lines = enumerate(text.split("\n"), 1)
    rows = (Row(number, [cell.strip(' "') for cell in line.split(separator)]) for number, line in lines)
    return [row for row in rows if row.filled]


def _named_column(text: str) -> Pasted | None:
    """Where a header names the sentences' column, and no column of references stands beside it."""
    separator = separator_of(text) or ","
    rows = _roughly_split(text, separator)
    for at, header in enumerate(rows[:HEADER_WITHIN]):
        named = [column for column, cell in enumerate(header.cells) if _HEADER.fullmatch(cell)]
        is_below_titles = at == 0 or header.line > rows[at - 1].line + 1 or rows[at - 1].cell(0).startswith("#")
        if len(named) == 1 and is_below_titles and all(re.fullmatch(r"[\w #]{0,20}", cell) for cell in header.cells):
            break
    else:
        return None
    if header.filled > 1 and _parts_columns(text, separator):
        return None
    below = "\n" * header.line + "\n".join(text.split("\n")[header.line :])
    skipped = [row.line for row in rows[: at + 1]]
    if len(header.cells) == 1:
        return _lines(below)._replace(headers=skipped)
    body = split_rows(below, separator, "")
    problems = {
        row.line: InputError("unclear_split", separator=separator)
        for row in body
        if any(row.cells[len(header.cells) :])
    }
    return Pasted(
        tuple(Sentence(row.line, row.cell(named[0])) for row in body if row.line not in problems), skipped, problems
    )


def _has_two_languages(cells: list[str]) -> bool:
    return len({has_chinese(cell) for cell in cells if any(map(str.isalpha, cell))}) > 1


def _lines(text: str) -> Pasted:
    """One sentence a line. A few may still have a reference after a tab or a bar."""
    sentences = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        mark = next((each for each in _MARKS if each in line), "\t")
        cells = [" ".join(_unquoted(cell.strip()).split()) for cell in line.strip(mark).split(mark)]
        if "".join(cells).strip(" ,;"):
            sentences.append(Sentence(number, *cells[:2]))
    return Pasted(tuple(sentences), [], {})


def _unquoted(cell: str) -> str:
    """A spreadsheet saves a sentence with a comma in double quotes."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', cell) else cell
