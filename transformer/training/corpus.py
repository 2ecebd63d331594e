"""Sentence pairs from a file, and those among them to hold out."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from transformer.errors import InputError
from transformer.training.columns import choose_columns, find_header
from transformer.training.rows import read_rows

HELD_OUT_SHARE, MOST_HELD_OUT = 0.05, 500


class Pair(NamedTuple):
    first: str
    second: str
    line: int
    path: Path


@dataclass(frozen=True)
class Corpus:
    pairs: list[Pair]
    skipped_lines: list[int]  # titles and headers


def read_pairs(path: Path, columns: Sequence[str] = ()) -> Corpus:
    """`columns` are the names, or the numbers from 1, of the two languages' columns."""
    separator, rows = read_rows(path)
    if not any(row.filled > 1 for row in rows):
        raise InputError("no_pairs", path=path)
    header = find_header(rows, columns, path)
    if header is None:
        body = list(dropwhile(lambda row: row.filled < 2, rows))  # a title fills one cell
        width = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    else:
        body = [row for row in rows if row.line > header.line and row.cells != header.cells]
        width = len(header.cells)
    if not body:
        raise InputError("no_pairs", path=path)
    chosen = choose_columns(header, body, columns, path)

    pairs = []
    for row in body:
        if separator != "\t" and any(row.cells[width:]):
            raise InputError("extra_cells", path=path, line=row.line, count=len(row.cells), usual=width)
        first, second = map(row.cell, chosen)
        if not first or not second:
            raise InputError("half_a_pair", path=path, line=row.line, text=(first or second)[:60])
        pairs.append(Pair(first, second, row.line, path))
    used = {pair.line for pair in pairs}
    return Corpus(pairs, [row.line for row in rows if row.line not in used])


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
