"""Ranks heads by where they put their weight."""

import torch
from torch import Tensor

from transformer.text.vocabulary import Tokens
from transformer.trace.address import Head, attention_step
from transformer.trace.trace import Trace

PATTERNS = ("previous", "next", "same", "first")
STARING = 0.6


def pattern_cells(pattern: str, labels: list[str]) -> Tensor:
    """The [query, key] cells of self-attention that a pattern consists of."""
    positions = torch.arange(len(labels))
    offset = positions - positions[:, None]
    if pattern == "same":  # other occurrences of the token, whatever its letter case
        words = [label.casefold() for label in labels]
        first_seen = torch.tensor([words.index(word) for word in words])
        return (first_seen == first_seen[:, None]) & (offset != 0)
    return {"previous": offset == -1, "next": offset == 1, "first": (positions == 0) & (offset != 0)}[pattern]


def one_cell(trace: Trace, kind: str, query: int, key: int) -> Tensor:
    cells = torch.zeros(trace[attention_step(kind, 0)].shape[2:], dtype=torch.bool)
    cells[query, key] = True
    return cells


def ranked(trace: Trace, kind: str, cells: Tensor) -> list[tuple[Head, float]]:
    """Each head's weight on `cells`, averaged over the queries that have any. Highest first; empty if none can."""
    cells = cells & ~trace[attention_step(kind, 0, "masked")][0, 0].isneginf()
    queries = int(cells.any(dim=1).sum())
    scores = [
        (Head(kind, layer, head), score)
        for layer in range(trace.attention_layers()[kind] if queries else 0)
        for head, score in enumerate((trace[attention_step(kind, layer)][0][:, cells].sum(dim=1) / queries).tolist())
    ]
    return sorted(scores, key=lambda each: -each[1])


def end_stare(trace: Trace, head: Head) -> tuple[int, float]:
    """The start or end token on which a head puts most weight, and that weight, averaged over the queries."""
    name = attention_step(head.kind, head.layer)
    ends = torch.tensor(trace.tokens_along(name, "key").control)
    ends[0] |= head.kind == "decoder"  # with no start token, the first one serves
    weights = trace[name][0, head.head, int(head.kind == "decoder") :].mean(dim=0).nan_to_num() * ends
    return int(weights.argmax()), float(weights.max())


def most_staring(trace: Trace, kind: str) -> Head | None:
    weight, head = max((end_stare(trace, head)[1], head) for head in trace.heads() if head.kind == kind)
    return head if weight > STARING else None


def named_by(trace: Trace, kind: str) -> tuple[Tokens, Tokens]:
    """The tokens of the rows and of the columns. A cross-attention row goes by the token that follows it."""
    name = attention_step(kind, 0)
    rows = trace.transcript.following if has_arrows(trace, kind) else trace.tokens_along(name, "query")
    return rows, trace.tokens_along(name, "key")


def has_arrows(trace: Trace, kind: str) -> bool:
    return kind == "cross" and bool(trace.transcript.following)


def clearest_head(trace: Trace, kind: str = "", only_layer: int | None = None) -> Head:
    """The head that most sharply pairs each word with a word of its own. By default, of the last kind of attention."""
    layers = trace.attention_layers()
    kind = kind or list(layers)[-1]
    rows, columns = (~torch.tensor(tokens.control) for tokens in named_by(trace, kind))
    if not (rows.any() and columns.any()):
        return Head(kind, only_layer or 0, 0)
    weights = [trace[attention_step(kind, layer)][0] for layer in range(layers[kind])]
    if kind == "cross":  # a head may be sharp and look one word behind, so a weight counts as far as the others agree
        consensus = torch.stack([each.mean(dim=0) for each in weights]).mean(dim=0)
        weights = [each * consensus for each in weights]
    peaks = torch.stack([each[:, rows].amax(dim=1) for each in weights])  # a key counts once, however many pile on it
    sharpness = peaks[:, :, columns].sum(dim=2).nan_to_num()
    layer = int(sharpness.amax(dim=1).argmax()) if only_layer is None else only_layer
    return Head(kind, layer, int(sharpness[layer].argmax()))
