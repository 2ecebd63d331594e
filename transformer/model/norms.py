"""LayerNorm and BatchNorm, written out. They differ only in which cells share a mean and a variance."""

import torch
from torch import Tensor, nn

from transformer.trace.operations import Mean, Normalize, Rescale, Running, Variance
from transformer.trace.recorder import OFF, Recorder


class Norm(nn.Module):
    """y = γ (x − μ) / √(σ² + ε) + β"""

    def __init__(self, features: int, eps: float = 1e-5) -> None:
        super().__init__()
        self.eps = eps
        self.gamma = nn.Parameter(torch.ones(features))
        self.beta = nn.Parameter(torch.zeros(features))

    def statistics(self, x: Tensor, real: Tensor, record: Recorder) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def forward(self, x: Tensor, real: Tensor, record: Recorder = OFF) -> Tensor:
        """x is [batch, token, feature]; `real` is [batch, token], false at padding."""
        mean, variance = self.statistics(x, real, record)
        x = record("normalized", (x - mean) * torch.rsqrt(variance + self.eps), Normalize(x, mean, variance, self.eps))
        return record("output", self.gamma * x + self.beta, Rescale(x, self.gamma, self.beta))


class LayerNorm(Norm):
    """Each token on its own, across its features."""

    def statistics(self, x: Tensor, real: Tensor, record: Recorder) -> tuple[Tensor, Tensor]:
        mean = record("mean", x.mean(dim=-1, keepdim=True), Mean(x))  # [batch, token, 1]
        variance = record("variance", (x - mean).square().mean(dim=-1, keepdim=True), Variance(x, mean))
        return mean, variance


class BatchNorm(Norm):
    """Each feature on its own, across every real token of the batch."""

    running_mean: Tensor
    running_variance: Tensor
    momentum = 0.1

    def __init__(self, features: int, eps: float = 1e-5) -> None:
        super().__init__(features, eps)
        self.register_buffer("running_mean", torch.zeros(features))
        self.register_buffer("running_variance", torch.ones(features))

    def statistics(self, x: Tensor, real: Tensor, record: Recorder) -> tuple[Tensor, Tensor]:
        if not self.training:  # at inference there may be no batch, so use what training saw
            mean = record("mean", self.running_mean.repeat(1, 1, 1), Running(self.running_mean))
            variance = record("variance", self.running_variance.repeat(1, 1, 1), Running(self.running_variance))
            return mean, variance

        tokens = x[real][None]  # [1, real token, feature]: padding is left out
        mean = record("mean", tokens.mean(dim=1, keepdim=True), Mean(x, real))  # [1, 1, feature]
        variance = record("variance", (tokens - mean).square().mean(dim=1, keepdim=True), Variance(x, mean, real))
        self.remember(mean, variance, count=tokens.shape[1])
        return mean, variance

    @torch.no_grad()
    def remember(self, mean: Tensor, variance: Tensor, count: int) -> None:
        unbiased = variance * count / max(count - 1, 1)
        self.running_mean.lerp_(mean.flatten(), self.momentum)
        self.running_variance.lerp_(unbiased.flatten(), self.momentum)
