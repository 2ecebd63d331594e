"""One query and one key, put at every position, and turned and scored by a rotary model's own attention."""

from typing import cast

import torch
from torch import Tensor

from transformer.model.masks import Masks
from transformer.model.network import Transformer
from transformer.model.variants.rotary import RotaryAttention
from transformer.trace.recorder import Recorder, Tape
from transformer.trace.storage import Stored
from transformer.trace.trace import Trace

PAIRINGS = ("neighbours", "halves")


def feature_order(pairing: str, d_k: int) -> list[int]:
    """The model pairs feature i with i + d_k/2. Handed the even features first, it pairs neighbours instead."""
    return [*range(0, d_k, 2), *range(1, d_k, 2)] if pairing == "neighbours" else list(range(d_k))


@torch.no_grad()
def at_every_position(network: Transformer, query: Tensor, key: Tensor, pairing: str, length: int) -> Trace:
    """The steps from "q" and "k" to "scores". Their features stand in the pairing's `feature_order`."""
    tape, order = Tape(), feature_order(pairing, len(query))
    record = Recorder(tape)
    q = record("q", query[order].repeat(1, 1, length, 1), Stored(("batch", "head", "query", "feature")))
    k = record("k", key[order].repeat(1, 1, length, 1), Stored(("batch", "head", "key", "feature")))
    attention = cast(RotaryAttention, network.decoder.layers[0].self_attention)
    attention.score(q, k, Masks(torch.ones(1, length, dtype=torch.bool)), record)
    return Trace(tape.steps)


def spread_along_diagonals(scores: Tensor) -> float:
    """The largest difference between two scores whose query and key are equally far apart."""
    diagonals = [scores.diagonal(offset) for offset in range(1 - len(scores), len(scores))]
    return max((each.max() - each.min()).item() for each in diagonals)
