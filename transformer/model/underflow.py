"""ln p, even where p is too small for a float to hold. The logits still know its logarithm."""

import torch
from torch import Tensor

from transformer.trace.operations import TokenLoss

SMALLEST_LOG = -70  # much below e⁻⁷⁰, a probability is rounded to 0


def log_probabilities(
    logits: Tensor, probabilities: Tensor, positions: list[int], tokens: list[int]
) -> tuple[Tensor, TokenLoss]:
    """Of each token at its position, with the operation that says where each was read."""
    p = probabilities[:, positions, tokens]
    if not (p.log() < SMALLEST_LOG).any():
        return p.log(), TokenLoss(probabilities, positions, tokens)
    exact = logits.log_softmax(dim=-1)[:, positions, tokens]
    lost = exact < SMALLEST_LOG
    operation = TokenLoss(probabilities, positions, tokens, logits, tuple(map(tuple, lost.nonzero().tolist())))
    return torch.where(lost, exact, p.masked_fill(lost, 1).log()), operation
