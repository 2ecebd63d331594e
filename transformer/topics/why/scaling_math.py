"""Why scores are divided by √d: random queries and keys with independent features of variance 1."""

from dataclasses import dataclass

import torch
from torch import Tensor

from transformer.model.attention import MultiHeadAttention
from transformer.model.config import Config
from transformer.model.masks import Masks
from transformer.trace.recorder import Recorder, Tape

KEYS, QUERIES = 8, 512
WIDTHS = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512)


@dataclass(frozen=True)
class Outcome:
    spread: float  # standard deviation of the scores
    weights: Tensor  # the first query's softmax, [key]
    largest_weight: float  # median over the queries
    gradient: float  # median over the queries of the Frobenius norm of ∂weights/∂scores


def outcome(scores: Tensor) -> Outcome:
    weights = scores.softmax(dim=-1)
    jacobians = torch.diag_embed(weights) - weights[:, :, None] * weights[:, None, :]
    gradient = torch.linalg.matrix_norm(jacobians).median()
    return Outcome(scores.std().item(), weights[0], weights.amax(dim=-1).median().item(), gradient.item())


def with_and_without(d: int) -> dict[str, Outcome]:
    """By the step that the softmax is given: "scores" or "scaled"."""
    generator = torch.Generator().manual_seed(d)
    q, k = (torch.randn(QUERIES, 1, count, d, generator=generator) for count in (1, KEYS))
    with torch.device("meta"):  # scoring uses no weights
        attention = MultiHeadAttention(Config(0, d, heads=1))
    tape = Tape()
    attention.score(q, k, Masks(torch.ones(QUERIES, KEYS, dtype=torch.bool)), Recorder(tape))
    return {name: outcome(step.value[:, 0, 0]) for name, step in tape.steps.items()}
