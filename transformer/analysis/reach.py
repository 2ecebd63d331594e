"""An RNN, an LSTM, a CNN and self-attention side by side: what reaches an output, and what it costs. All untrained."""

import math
from dataclasses import dataclass

import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from transformer.analysis.bounds import seeded
from transformer.model.attention import MultiHeadAttention
from transformer.model.config import Config
from transformer.model.masks import Masks, lower_triangle

MAX_WIDTH = 128


@dataclass(frozen=True)
class Design:
    depth: int = 1
    kernel: int = 3  # odd
    both_ways: bool = False

    @property
    def span(self) -> int:
        """How many positions back one convolution sees."""
        return self.kernel // 2 if self.both_ways else self.kernel - 1


class Recurrent(nn.Module):
    def __init__(self, kind: type[nn.RNN] | type[nn.LSTM], width: int, design: Design) -> None:
        super().__init__()
        self.layers = kind(width, width, design.depth, batch_first=True, bidirectional=design.both_ways)

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x)[0]


class Convolutional(nn.Module):
    def __init__(self, width: int, design: Design) -> None:
        super().__init__()
        self.padding = (design.span, design.kernel - 1 - design.span)
        self.layers = nn.ModuleList(nn.Conv1d(width, width, design.kernel) for _ in range(design.depth))

    def forward(self, x: Tensor) -> Tensor:
        x = x.mT  # [batch, feature, token]
        for layer in self.layers:
            x = layer(functional.pad(x, self.padding)).tanh()
        return x.mT


class Attentive(nn.Module):
    def __init__(self, width: int, design: Design) -> None:
        super().__init__()
        self.both_ways = design.both_ways
        self.layers = nn.ModuleList(MultiHeadAttention(Config(0, width, heads=1)) for _ in range(design.depth))

    def forward(self, x: Tensor) -> Tensor:
        real = torch.ones(x.shape[:2], dtype=torch.bool)
        masks = Masks(real, None if self.both_ways else lower_triangle(real))
        for layer in self.layers:
            x = layer(x, x, masks)
        return x


def contenders(width: int, design: Design) -> dict[str, nn.Module]:
    with seeded(0):
        return {
            "rnn": Recurrent(nn.RNN, width, design),
            "lstm": Recurrent(nn.LSTM, width, design),
            "cnn": Convolutional(width, design),
            "attention": Attentive(width, design),
        }


def as_input(embeddings: Tensor) -> Tensor:
    """A batch of one, at unit size, for the contenders to read."""
    x = embeddings[None, :, :MAX_WIDTH].double()  # in float64, so that a faint influence is not rounded to none
    return x / x.square().mean().sqrt()


def influence(embeddings: Tensor, position: int, design: Design) -> dict[str, Tensor]:
    """For each contender and input token, the largest gradient of the summed output at `position`."""
    x = as_input(embeddings).requires_grad_()
    return {
        name: torch.autograd.grad(layers.double()(x)[0, position].sum(), x)[0][0].abs().amax(dim=-1)
        for name, layers in contenders(x.shape[-1], design).items()
    }


def costs(length: int, width: int, design: Design) -> pd.DataFrame:
    """Steps that must wait for each other, hops from the first token to the last, and parameters."""
    gap = length - 1
    waits = {"rnn": length, "lstm": length, "cnn": 1, "attention": 1}
    hops = {"rnn": gap, "lstm": gap, "cnn": math.ceil(gap / design.span), "attention": min(gap, 1)}
    rows = {
        name: (waits[name] * design.depth, hops[name], sum(each.numel() for each in layers.parameters()))
        for name, layers in contenders(min(width, MAX_WIDTH), design).items()
    }
    return pd.DataFrame.from_dict(rows, orient="index", columns=["sequential", "path", "parameters"])
