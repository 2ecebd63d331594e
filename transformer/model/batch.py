"""Sentences of different lengths, padded into one tensor."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor


class Batch(NamedTuple):
    ids: Tensor  # [batch, token]
    real: Tensor  # [batch, token], false at padding


def pad(sentences: Sequence[Sequence[int]], extra: int = 0) -> Batch:
    """Fills each sentence with id 0 up to the longest, and `extra` places more."""
    length = max(map(len, sentences)) + extra
    ids = torch.tensor([[*sentence] + [0] * (length - len(sentence)) for sentence in sentences])
    lengths = torch.tensor([len(sentence) for sentence in sentences])
    return Batch(ids, torch.arange(length) < lengths[:, None])
