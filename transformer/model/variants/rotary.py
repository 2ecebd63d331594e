"""Llama's attention: queries and keys are turned by their position, and heads share keys and values in groups."""

from math import sqrt

import torch
from torch import Tensor

from transformer.model.attention import MultiHeadAttention
from transformer.model.config import Config
from transformer.model.masks import Masks
from transformer.trace.operations import DivideByRoot, Dot, Rotate, WeightedSum
from transformer.trace.recorder import Recorder


def rotate(x: Tensor, angles: Tensor) -> Tensor:
    """Turns each pair of features (i, i + d_k/2) like a point in a plane."""
    first, second = x.chunk(2, dim=-1)
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([first * cos - second * sin, second * cos + first * sin], dim=-1)


class RotaryAttention(MultiHeadAttention):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.base = config.rotary_base
        self.group = config.heads // (config.key_value_heads or config.heads)

    def score(self, q: Tensor, k: Tensor, masks: Masks, record: Recorder) -> Tensor:
        frequencies = 1 / self.base ** (torch.arange(0, self.d_k, 2) / self.d_k)
        angles = torch.arange(k.shape[2])[:, None] * frequencies  # [position, d_k/2]
        q = record("q_rotated", rotate(q, angles[-q.shape[2] :]), Rotate(q, self.base))
        k = record("k_rotated", rotate(k, angles), Rotate(k, self.base))
        scores = record("scores", q @ k.repeat_interleave(self.group, dim=1).mT, Dot(q, k))
        return record("scaled", scores / sqrt(self.d_k), DivideByRoot(scores, self.d_k))

    def blend(self, weights: Tensor, v: Tensor, record: Recorder) -> Tensor:
        return record("heads", weights @ v.repeat_interleave(self.group, dim=1), WeightedSum(weights, v))
