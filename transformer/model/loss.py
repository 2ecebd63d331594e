"""Cross-entropy: the one number that training lowers."""

from dataclasses import replace

import torch
from torch import Tensor

from transformer.trace.operations import Average, Surprise
from transformer.trace.recorder import Recorder

SMALLEST_LOG = -70  # much below e⁻⁷⁰, a probability is rounded to 0


def loss(logits: Tensor, probabilities: Tensor, positions: list[int], tokens: list[int], record: Recorder) -> Tensor:
    """The mean of −ln p, where `tokens` are the right ones at these `positions`."""
    log_p = probabilities[:, positions, tokens].log()  # [batch, answer]
    surprise = Surprise(probabilities, positions, tokens)
    if (log_p < SMALLEST_LOG).any():
        log_p, surprise = from_logits(logits, surprise)
    each = record("token_loss", -log_p, surprise)
    return record("loss", each.mean(dim=1), Average(each))


def from_logits(logits: Tensor, surprise: Surprise) -> tuple[Tensor, Surprise]:
    """Where a probability is too small to hold, the logits still know its logarithm."""
    cells = (slice(None), surprise.positions, surprise.tokens)
    exact = logits.log_softmax(dim=-1)[cells]
    lost = exact < SMALLEST_LOG
    log_p = torch.where(lost, exact, surprise.probabilities[cells].masked_fill(lost, 1).log())
    return log_p, replace(surprise, logits=logits, lost=tuple(map(tuple, lost.nonzero().tolist())))
