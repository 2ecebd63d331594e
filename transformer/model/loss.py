"""Cross-entropy: the one number that training lowers."""

from torch import Tensor

from transformer.model.underflow import log_probabilities
from transformer.trace.operations import Average
from transformer.trace.recorder import Recorder


def loss(logits: Tensor, probabilities: Tensor, positions: list[int], tokens: list[int], record: Recorder) -> Tensor:
    """The mean of −ln p, where `tokens` are the right ones at these `positions`."""
    log_p, operation = log_probabilities(logits, probabilities, positions, tokens)  # [batch, answer]
    each = record("token_loss", -log_p, operation)
    return record("loss", each.mean(dim=1), Average(each))
