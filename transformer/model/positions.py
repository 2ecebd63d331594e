"""Attention ignores order, so each token's position is written into its vector."""

import torch
from torch import Tensor, nn

from transformer.model.batch import Batch
from transformer.model.config import Config
from transformer.trace.operations import Add, Sinusoid
from transformer.trace.recorder import Recorder

BASE = 10_000


def sinusoids(length: int, d_model: int, base: float = BASE) -> Tensor:
    """PE(pos, 2i) = sin(pos / base^(2i/d_model)), and PE(pos, 2i+1) is the cosine of the same angle."""
    position = torch.arange(length, dtype=torch.float64, device="cpu")[:, None]  # not every GPU has float64
    feature = torch.arange(d_model, dtype=torch.float64, device="cpu")
    angle = position / base ** ((feature - feature % 2) / d_model)
    return torch.where(feature % 2 == 0, angle.sin(), angle.cos()).float()  # [position, feature]


class SinusoidalPositions(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.d_model = config.d_model

    def forward(self, x: Tensor, tokens: Batch, record: Recorder) -> Tensor:
        """x is [batch, token, d_model]."""
        code = sinusoids(x.shape[1], self.d_model).to(x.device)
        positions = record("positions", code.expand_as(x), Sinusoid(self.d_model, BASE))
        return record("input", x + positions, Add(x, positions))
