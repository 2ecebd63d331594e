"""The data of the attention view: a thumbnail of every head, and exact numbers for those that are opened."""

import torch
from torch import Tensor
from torch.nn.functional import adaptive_max_pool2d

from transformer.topics.attention.layout import Layout, has_pieces, layout
from transformer.topics.attention.protocol import AttentionKind, Heads, MapEntry, MapLayout, Thumbnails
from transformer.trace.address import attention_step
from transformer.trace.operations.attention import shared_head
from transformer.trace.trace import Trace
from transformer.ui.naming import distinct
from transformer.ui.panel import packed

THUMBNAIL = 32  # pixels a side, at most
SENT_AT_ONCE = 40_000  # up to this many weights are all sent at once, so that any head opens without a wait
MEAN = -1  # stands for the mean over a layer's heads


def head_count(trace: Trace, kind: str) -> int:
    return trace[attention_step(kind, 0)].shape[1]


def overview(trace: Trace, with_words: bool = False) -> list[AttentionKind]:
    kinds = []
    for kind, layers in trace.attention_layers().items():
        name, in_pieces = attention_step(kind, 0), has_pieces(trace, kind)
        queries, keys = (distinct(trace.tokens_along(name, axis).labels) for axis in ("query", "key"))
        tokens = _layouts(trace, kind, by_words=False)
        words = _layouts(trace, kind, by_words=True) if with_words and in_pieces else None
        kinds.append(AttentionKind(kind, layers, head_count(trace, kind), queries, keys, in_pieces, tokens, words))
    return kinds


def every_head(trace: Trace) -> list[tuple[str, int, int]]:
    return [
        (kind, layer, head)
        for kind, layers in trace.attention_layers().items()
        for layer in range(layers)
        for head in range(MEAN, head_count(trace, kind))
    ]


def weight_count(trace: Trace) -> int:
    return sum(step.value.numel() for step in trace.steps.values() if step.address.role == "weights")


def all_weights(trace: Trace) -> Heads:
    return {head_id(*each): {"weights": packed(_weights(trace, *each))} for each in every_head(trace)}


def head_id(kind: str, layer: int, head: int) -> str:
    return f"{kind}.{layer}.{head}"


def parts_of(trace: Trace, kind: str, layer: int, head: int) -> dict[str, tuple[str, int]]:
    """What a single head's weights came from and lead to: each part's step, and its head there."""
    roles = {"weights": "weights", "q": "q", "k": "k", "v": "v", "scores": "masked", "output": "heads"}
    for last in ("{}_norm.output", "{}_rotated"):  # what is done to q and k before they meet
        if attention_step(kind, layer, last.format("q")) in trace:
            roles |= {part: last.format(part) for part in "qk"}
    steps = {part: attention_step(kind, layer, role) for part, role in roles.items()}
    return {part: (step, shared_head(head, trace[steps["q"]], trace[step])) for part, step in steps.items()}


def opened(trace: Trace, kind: str, layer: int, head: int) -> Heads:
    if head == MEAN:
        return {head_id(kind, layer, head): {"weights": packed(_weights(trace, kind, layer, head))}}
    parts = parts_of(trace, kind, layer, head)
    return {head_id(kind, layer, head): {part: packed(trace[step][0, own]) for part, (step, own) in parts.items()}}


def _weights(trace: Trace, kind: str, layer: int, head: int) -> Tensor:
    weights = trace[attention_step(kind, layer)][0]
    return weights.mean(dim=0) if head == MEAN else weights[head]


def _layouts(trace: Trace, kind: str, by_words: bool) -> list[MapLayout]:
    return [_with_thumbnails(trace, kind, layout(trace, kind, hide, by_words)) for hide in (False, True)]


def _with_thumbnails(trace: Trace, kind: str, shown: Layout) -> MapLayout:
    layers = []
    for layer in range(trace.attention_layers()[kind]):
        weights = shown.merged(trace[attention_step(kind, layer)][0])
        layers.append(_thumbnails(torch.cat([weights, weights.mean(dim=0, keepdim=True)])))
    pixels = torch.stack(layers)
    rows, columns = ([MapEntry(*entry) for entry in axis] for axis in shown)
    return MapLayout(rows, columns, Thumbnails(pixels.shape[-2], pixels.shape[-1], packed(pixels, torch.uint8)))


def _thumbnails(weights: Tensor) -> Tensor:
    """Each is scaled to its own largest weight. Shrinking keeps the largest of the cells that share a pixel."""
    if max(weights.shape[1:]) > THUMBNAIL:
        weights = adaptive_max_pool2d(weights, (min(weights.shape[1], THUMBNAIL), min(weights.shape[2], THUMBNAIL)))
    return (255 * weights / weights.amax(dim=(1, 2), keepdim=True)).nan_to_num().round().byte()
