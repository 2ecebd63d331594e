"""The rows and columns of an attention map: tokens or whole words, with or without start and end tokens."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.analysis.heads import has_arrows, named_by
from transformer.text.labels import CONTINUES
from transformer.text.vocabulary import Tokens
from transformer.trace.trace import Trace
from transformer.ui.digits import isolated
from transformer.ui.naming import distinct

MOST_PIECES = 32  # a longer word is shown in parts, which bounds the arithmetic of one cell

_LATER_PIECE = re.compile(rf"{CONTINUES}\w|.\[[2-4]/[2-4]\]")  # of a word, or of one character
_CONTRACTION = re.compile(r"['’](s|t|d|m|re|ve|ll)", re.IGNORECASE)


class Entry(NamedTuple):
    """One row or column. It is known by the position of its first token."""

    label: str
    tokens: list[int]


class Layout(NamedTuple):
    rows: list[Entry]
    columns: list[Entry]

    def merged(self, weights: Tensor) -> Tensor:
        """[…, query, key] → […, row, column]. Keys are summed and queries averaged, so a row keeps its total."""
        pieces = torch.tensor([len(row.tokens) for row in self.rows])
        return _summed(_summed(weights, self.rows, -2), self.columns, -1) / pieces[:, None]


def layout(trace: Trace, kind: str, hide_ends: bool = False, by_words: bool = False) -> Layout:
    naming_rows, keys = named_by(trace, kind)
    rows = _entries(naming_rows, hide_ends, by_words, start=int(has_arrows(trace, kind)))  # the token after each query
    columns = _entries(keys, hide_ends, by_words)
    if has_arrows(trace, kind):
        queries = [""] * len(trace.target_tokens) if hide_ends or by_words else distinct(trace.target_tokens)
        rows = [Entry(f"{isolated(queries[at[0]])} → {isolated(label)}".lstrip(), at) for label, at in rows]
    return Layout(rows, columns)


def has_pieces(trace: Trace, kind: str) -> bool:
    """Whether words would give another map than tokens do."""
    return any(len(words(tokens)) < len(tokens) for tokens in named_by(trace, kind))


def words(tokens: Tokens) -> list[list[int]]:
    """The positions of each word's pieces."""
    found: list[list[int]] = []
    for at in range(len(tokens)):
        if found and len(found[-1]) < MOST_PIECES and _continues(tokens, at):
            found[-1].append(at)
        else:
            found.append([at])
    return found


def _continues(tokens: Tokens, at: int) -> bool:
    if tokens.control[at - 1] or tokens.control[at]:
        return False
    before, label, after = [*tokens.labels[at - 1 : at + 2], ""][:3]
    in_contraction = any(map(_CONTRACTION.fullmatch, (label, before + label, label + after)))
    after_its_space = before == "␣" and label[:1].isalnum()
    return in_contraction or after_its_space or bool(_LATER_PIECE.match(label))


def _spelled(pieces: Sequence[str]) -> str:
    """ "caf", "·é[1/2]", "é[2/2]" → "café" """
    if len(pieces) == 1:
        return pieces[0]
    joined = pieces[0].removeprefix("␣") + "".join(piece.removeprefix(CONTINUES) for piece in pieces[1:])
    return re.sub(r"(.)\[1/[2-4]\](\1\[[2-4]/[2-4]\])+", r"\1", joined)


def _entries(tokens: Tokens, hide_ends: bool, by_words: bool, start: int = 0) -> list[Entry]:
    groups = words(tokens) if by_words else [[at] for at in range(len(tokens))]
    spelled = {group[0]: _spelled([tokens.labels[at] for at in group]) for group in groups}
    labels = distinct([spelled.get(at, "") for at in range(len(tokens))], start)
    hidden = tokens.control if hide_ends and not all(tokens.control) else [False] * len(tokens)
    return [Entry(labels[group[0]], group) for group in groups if not hidden[group[0]]]


def _summed(weights: Tensor, entries: Sequence[Entry], axis: int) -> Tensor:
    if len(entries) == weights.shape[axis]:
        return weights
    places = torch.full([weights.shape[axis]], len(entries))  # hidden tokens go to a spare place
    for place, entry in enumerate(entries):
        places[entry.tokens] = place
    shape = list(weights.shape)
    shape[axis] = len(entries) + 1
    return weights.new_zeros(shape).index_add_(axis, places, weights).narrow(axis, 0, len(entries))
