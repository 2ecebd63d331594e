"""Lays attention out as [batch, head, token, d], however the module had folded its axes."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod

import torch
from torch import Tensor

from transformer.own_code.recording.cells import PER_TOKEN, Origins
from transformer.own_code.recording.graph import Node


@dataclass
class Operand:
    """Q, K, V or the blended result in the graph, and how to lay it out as [matrix, token, d]."""

    node: Node
    arrange: Callable[[Tensor], Tensor]


@dataclass
class Wiring:
    """How one attention is joined to the rest of the graph. `check` reads it."""

    q: Operand
    k: Operand
    v: Operand
    result: Operand
    product: Node


def sort_into_heads(q: Operand, stack: list[int]) -> Tensor:
    """[batch, head]: the number of each matrix. Matrices that hold the same tokens are heads of one sentence."""
    count = prod(stack)
    tokens = q.arrange(Origins(q.node.shape[-1])(q.node))[..., 0] // PER_TOKEN
    sentences: dict[tuple[int, ...], list[int]] = {}
    for matrix, held in enumerate(tokens.tolist()):
        sentences.setdefault(tuple(held), []).append(matrix)
    groups = list(sentences.values())
    is_known = not q.node.fixed or len(stack) < 2
    if is_known and len(groups) < count and len({len(group) for group in groups}) == 1:
        if q.node.fixed:  # learned queries are the same in every sentence, so here the groups are the heads
            return torch.arange(count).view(-1, len(groups))
        return torch.tensor(groups)
    return torch.arange(count).view(stack[0] if stack else 1, -1)


def by_head(matrices: Tensor, order: Tensor) -> Tensor:
    if order.flatten().tolist() == list(range(len(matrices))):
        return matrices.unflatten(0, order.shape)
    return matrices[order]


def unscaled(tensor: Tensor, scale: float) -> Tensor:
    return tensor if scale == 1 else tensor / scale
