"""Sends numbered cells through the module's own reshapes, to see whether heads are split and joined token by token."""

from collections.abc import Iterator

import torch
from torch import Tensor

from transformer.own_code.checks.subject import Subject
from transformer.own_code.checks.tables import table
from transformer.own_code.checks.trial import Trial
from transformer.own_code.findings import Finding, Words
from transformer.own_code.recording.cells import PER_TOKEN, Origins, can_repeat, counted
from transformer.own_code.recording.graph import Node
from transformer.own_code.recording.heads import Operand, Wiring
from transformer.own_code.recording.operations import COPIES, RESHAPES
from transformer.own_code.recording.places import Place


def scrambles_heads(subject: Subject) -> Iterator[Finding]:
    whole = []
    for attention, wiring in zip(subject.first.seen.attention, subject.first.wirings, strict=True):
        width, place = attention.q.shape[-1], Place(attention.name, attention.file, attention.line)
        q, k, v = (
            wrong_split(operand, name, width, place)
            for operand, name in [(wiring.q, "Q"), (wiring.k, "K"), (wiring.v, "V")]
        )
        # Heads that share one key head may be stacked along the queries on purpose.
        is_stacked = q and not (k or v) and attention.q.shape[2] != attention.k.shape[2] and attention.q.shape[1] == 1
        if not is_stacked:
            whole.append(wiring)
            yield from [finding for finding in (q, k, v) if finding][:1]
    yield from wrong_joins(subject.first, whole)
    subject.require_all_attention_seen()


def varies(values: Tensor, axis: int) -> Tensor:
    return (values != values.narrow(axis, 0, 1)).any(axis)


def wrong_split(operand: Operand, name: str, head_width: int, place: Place) -> Finding | None:
    """Within one head, each position must hold one token's features, and no token may fill two positions."""
    origins = Origins(head_width)
    cells = operand.arrange(origins(operand.node))  # [matrix, position, d]
    tokens, features = cells // PER_TOKEN, cells % PER_TOKEN
    positions = cells.shape[1]
    if not origins.is_sure or origins.tokens < positions or not varies(features, 2).any():
        return None
    ordered = cells[..., 0].sort(dim=1).values
    repeats = (ordered.diff(dim=1) != 0) & ((ordered // PER_TOKEN).diff(dim=1) == 0)
    mixes = varies(tokens, 2) & (len(origins.first_token) == 1)
    if not repeats.any() and not mixes.any():
        return None

    matrix = int((repeats.any(1) | mixes.any(1)).nonzero()[0])
    shown = tokens[matrix : matrix + 4].unique(return_inverse=True)[1]  # numbered from 0
    if mixes[matrix].any():
        evidence = Words("split_mixes", name=name, count=max(len(vector.unique()) for vector in shown[0]))
        picture = table(Words("table_vectors", name=name), shown[0], mixes[matrix, :, None], "position", "feature")
    else:
        evidence = Words("split_repeats", name=name, positions=positions, count=len(shown[0, :, 0].unique()))
        wrong = shown[..., 0] != torch.arange(positions)
        picture = table(Words("table_split", name=name), shown[..., 0], wrong, "head", "position")
    return Finding("scrambles_heads", *(guilty_reshape(origins, positions) or place), [evidence], picture)


def guilty_reshape(origins: Origins, positions: int) -> Place | None:
    """The first reshape that makes an axis of positions along which the features change too."""
    reshapes = [(node, cells) for node, cells in origins.cells.items() if node.name in RESHAPES]
    for node, cells in reshapes:
        if any(
            size == positions and varies(cells % PER_TOKEN, axis).any() for axis, size in enumerate(cells.shape[:-1])
        ):
            return node.place
    return reshapes[-1][0].place if reshapes else None


def wrong_joins(first: Trial, wirings: list[Wiring]) -> Iterator[Finding]:
    """After the heads are joined, each vector must hold the results of one query."""
    given: dict[Node, Tensor] = {}
    sizes: dict[Node, torch.Size] = {}  # [matrix, query, d] of the attention that each step rearranges
    for result in (wiring.result for wiring in wirings):
        index = result.arrange(counted(result.node.shape))
        numbers = torch.arange(index.shape[1])[:, None] * PER_TOKEN + counted(index[:, :1].shape)
        given[result.node] = numbers.flatten()[index.flatten().argsort()].view(result.node.shape)
        sizes[result.node] = index.shape
    used = dict.fromkeys(first.graph.node(output) for output in first.outputs)
    for step in first.steps:
        if (step.name in COPIES or can_repeat(step)) and step.parents and all(each in sizes for each in step.parents):
            sizes[step] = sizes[step.parents[0]]
        else:
            used |= dict.fromkeys(step.parents)

    for node in (node for node in used if node in sizes and node not in given and len(node.shape) > 1):
        origins = Origins(given=given)
        vectors, (_, queries, d) = origins(node).flatten(0, -2), sizes[node]
        tokens = vectors // PER_TOKEN
        mixes = varies(tokens, 1) & varies(vectors % PER_TOKEN, 1)
        # A classifier may flatten all of a sentence's tokens into one vector.
        is_flattened = len(vectors) % queries or (len(node.shape) == 2 and vectors.shape[1] % (queries * d) == 0)
        reshapes = [step.place for step in origins.cells if step.name in RESHAPES and step.place]
        if mixes.any() and reshapes and not is_flattened:
            row = int(mixes.nonzero()[0])
            evidence = Words("join_mixes", token=row % queries, count=len(tokens[row].unique()))
            shown, start = tokens[:, ::d], row - row % queries
            shown = shown[start : start + queries]
            picture = table(Words("table_join"), shown, shown != torch.arange(queries)[:, None], "output", "slice")
            yield Finding("scrambles_heads", *reshapes[-1], [evidence], picture)
