"""From a token's last vector to a score for every word of the vocabulary."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from transformer.model.config import Config
from transformer.trace.operations import Linear, Weights
from transformer.trace.recorder import Recorder


class Output(nn.Module):
    """logits = x Eᵀ. As in the paper, E is the embedding table itself, unless the config unties it."""

    bias: nn.Parameter | None

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.weight = None if config.tied_output else nn.Parameter(torch.zeros(config.vocab_size, config.d_model))
        self.register_parameter("bias", None)

    def forward(self, x: Tensor, embedding: Tensor, real: Tensor, record: Recorder) -> Tensor:
        layer = Weights(embedding if self.weight is None else self.weight, self.bias)
        return record("logits", linear(x, *layer), Linear(x, layer, features_as="vocabulary"))
