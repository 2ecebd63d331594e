"""RMSNorm, of T5 and Llama: LayerNorm without the mean and without β."""

import torch
from torch import Tensor, nn

from transformer.trace.operations import MeanSquare, Normalize, Rescale
from transformer.trace.recorder import OFF, Recorder


class RMSNorm(nn.Module):
    """y = γ x / √(mean(x²) + ε)"""

    def __init__(self, features: int, eps: float) -> None:
        super().__init__()
        self.eps = eps
        self.gamma = nn.Parameter(torch.ones(features))

    def forward(self, x: Tensor, real: Tensor, record: Recorder = OFF) -> Tensor:
        square = record("mean_square", x.square().mean(dim=-1, keepdim=True), MeanSquare(x))
        x = record("normalized", x * torch.rsqrt(square + self.eps), Normalize(x, None, square, self.eps))
        return record("output", self.gamma * x, Rescale(x, self.gamma, None))
