"""Sentence pairs from files, and those among them to hold out."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import eq
from pathlib import Path
from typing import NamedTuple

from transformer.errors import InputError
from transformer.training import languages
from transformer.training.columns import SAMPLE, body_of, choose_columns, find_header, named_columns
from transformer.training.rows import PUNCTUATION, Row, read_text, separator_of, split_rows

HELD_OUT_SHARE, MOST_HELD_OUT = 0.05, 500


class Pair(NamedTuple):
    first: str
    second: str
    line: int
    path: Path | str  # for messages


@dataclass(frozen=True)
class Corpus:
    pairs: list[Pair]
    skipped_lines: list[int]  # titles and headers
    names: tuple[str, ...] = ()  # of its two languages, if a header or the files' names give them


def read_corpora(paths: Sequence[Path], columns: Sequence[str] = ()) -> Iterator[Corpus]:
    """One for each file of pairs, and one for each two files of one language, such as train.zh and train.en."""
    waiting: dict[Path, tuple[Path, str]] = {}
    for path in paths:
        named = languages.in_file_name(path)
        if named is None or separator_of(read_text(path)) not in (None, *PUNCTUATION):
            yield read_pairs(path, columns)
        elif named[0] in waiting:
            partner, language = waiting.pop(named[0])
            yield _side_by_side(partner, path, (language, named[1]))
        else:
            waiting[named[0]] = (path, named[1])
    for path, _ in waiting.values():
        raise InputError("one_language", path=path)


def _side_by_side(first: Path, second: Path, names: tuple[str, str]) -> Corpus:
    """Line n of one file translates line n of the other."""
    both = f"{first} + {second}"
    if languages.code_of(names[0]) == languages.code_of(names[1]):
        raise InputError("one_language", path=both)
    lines = [read_text(path).rstrip().split("\n") for path in (first, second)]
    if len(lines[0]) != len(lines[1]):
        raise InputError("unequal_lines", first=first, second=second, counts=[len(each) for each in lines])
    rows = [
        Row(line, [" ".join(cell.split()) for cell in cells]) for line, cells in enumerate(zip(*lines, strict=True), 1)
    ]
    header = [1] if len(named_columns(rows[0])) == 2 else []
    pairs = [_pair(row, (0, 1), both) for row in rows[len(header) :] if row.filled]
    if not pairs:
        raise InputError("no_pairs", path=both)
    return Corpus(pairs, header, names)


def read_pairs(path: Path, columns: Sequence[str] = ()) -> Corpus:
    """`columns` are the names, or the numbers from 1, of the two languages' columns."""
    text = read_text(path)
    separator = separator_of(text) or ("," if path.suffix.lower() == ".csv" else "\t")
    rows = split_rows(text, separator, path)
    if not any(row.filled > 1 for row in rows):
        raise InputError("no_pairs", path=path)
    header = find_header(rows, columns, path)
    body, width = body_of(rows, header)
    if not body:
        raise InputError("no_pairs", path=path)
    chosen = choose_columns(header, body, columns, path)

    pairs = []
    for row in body:
        if separator != "\t" and any(row.cells[width:]):
            raise InputError("extra_cells", path=path, line=row.line, count=len(row.cells), usual=width)
        if separator in PUNCTUATION and len(row.cells) == 1:
            raise InputError("no_separator", path=path, line=row.line, text=row.cells[0][:60], separator=separator)
        pairs.append(_pair(row, chosen, path))
    used = {pair.line for pair in pairs}
    names = tuple(map(header.cell, chosen)) if header else ()
    return Corpus(pairs, [row.line for row in rows if row.line not in used], names)


def _pair(row: Row, columns: Sequence[int], path: Path | str) -> Pair:
    first, second = map(row.cell, columns)
    if not first or not second:
        raise InputError("half_a_pair", path=path, line=row.line, text=(first or second)[:60])
    return Pair(first, second, row.line, path)


def in_one_order(corpora: Sequence[Corpus]) -> list[Corpus]:
    """Turns round each one whose languages stand the other way than before it: by their scripts, else their names."""
    ordered: list[Corpus] = []
    for corpus in corpora:
        verdicts = (_agreement(mark(corpus), mark(earlier)) for mark in (_scripts, _codes) for earlier in ordered)
        if next(filter(None, verdicts), 0) < 0:
            turned = [pair._replace(first=pair.second, second=pair.first) for pair in corpus.pairs]
            corpus = replace(corpus, pairs=turned, names=corpus.names[::-1])
        ordered.append(corpus)
    return ordered


def _scripts(corpus: Corpus) -> list[str]:
    return [languages.script_of(pair[:2][side] for pair in corpus.pairs[:SAMPLE]) for side in (0, 1)]


def _codes(corpus: Corpus) -> list[str]:
    return list(map(languages.code_of, corpus.names))


def _agreement(ours: list[str], theirs: list[str]) -> int:
    """Positive if they match as they stand, and negative if they match crosswise."""
    return sum(map(eq, ours, theirs)) - sum(map(eq, ours, theirs[::-1]))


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
