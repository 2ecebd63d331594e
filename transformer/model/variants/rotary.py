"""Rotary positions, of Llama and Qwen: queries and keys are turned by their position."""

from math import pi

import torch
from torch import Tensor

from transformer.model.attention import MultiHeadAttention
from transformer.model.config import Config
from transformer.model.masks import Masks
from transformer.trace.operations import Rotate
from transformer.trace.recorder import Recorder


def rotate(x: Tensor, angles: Tensor) -> Tensor:
    """Turns each pair of features (i, i + d_k/2) like a point in a plane."""
    first, second = x.chunk(2, dim=-1)
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([first * cos - second * sin, second * cos + first * sin], dim=-1)


def speed(pair: int, config: Config) -> float:
    """Llama 3.1 reaches longer texts by slowing the pairs that turn least. The quick ones keep their speed, 1."""
    turns = config.rotary_context / (2 * pi * config.rotary_base ** (2 * pair / config.d_k))
    quickness = (turns - config.rotary_few_turns) / (config.rotary_many_turns - config.rotary_few_turns)
    slowest = 1 / config.rotary_slowdown
    return slowest + (1 - slowest) * min(max(quickness, 0), 1)


class RotaryAttention(MultiHeadAttention):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.base = config.rotary_base
        self.speeds = tuple(speed(pair, config) for pair in range(config.d_k // 2))

    def score(self, q: Tensor, k: Tensor, masks: Masks, record: Recorder) -> Tensor:
        frequencies = torch.tensor(self.speeds) / self.base ** (torch.arange(0, self.d_k, 2) / self.d_k)
        angles = torch.arange(k.shape[2])[:, None] * frequencies  # [position, d_k/2]
        q = record("q_rotated", rotate(q, angles[-q.shape[2] :]), Rotate(q, self.base, self.speeds))
        k = record("k_rotated", rotate(k, angles), Rotate(k, self.base, self.speeds))
        return super().score(q, k, masks, record)
