"""Muon: momentum whose update to a weight matrix is made nearly orthogonal.

`torch.optim.Muon` does the same always in bfloat16, which most CPUs multiply far more slowly than float32.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def orthogonalize(matrices: Tensor, rounds: int = 5) -> Tensor:
    """Pushes every singular value towards 1, in each of a stack of matrices."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalize(matrices.mT, rounds).mT
    a, b, c = NEWTON_SCHULZ
    matrices = matrices / torch.linalg.matrix_norm(matrices, keepdim=True).clamp(min=1e-7)
    for _ in range(rounds):
        gram = matrices @ matrices.mT
        matrices = torch.baddbmm(matrices, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), matrices, beta=a)
    return matrices


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float, momentum: float = 0.95) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay, "momentum": momentum})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for shape in dict.fromkeys(weight.shape for weight in group["params"]):
                weights = [weight for weight in group["params"] if weight.shape == shape]
                updates = orthogonalize(torch.stack([self.with_momentum(each, group["momentum"]) for each in weights]))
                size_of_adamw_update = 0.2 * max(shape) ** 0.5  # lets both share a learning rate
                for weight, update in zip(weights, updates, strict=True):
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.add_(update, alpha=-group["lr"] * size_of_adamw_update)

    def with_momentum(self, weight: Tensor, momentum: float) -> Tensor:
        assert weight.grad is not None
        average = self.state[weight].setdefault("average", torch.zeros_like(weight))
        return weight.grad.lerp(average.lerp_(weight.grad, 1 - momentum), momentum)
