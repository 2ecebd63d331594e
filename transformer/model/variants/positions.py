"""Other ways to make a stack's input: learned positions (GPT-2, BERT), or none at this point (T5, Llama)."""

import torch
from torch import Tensor, nn

from transformer.model.config import Config
from transformer.model.norms import LayerNorm
from transformer.trace.operations import Add, Copy, Given, Lookup
from transformer.trace.recorder import Recorder


class NoPositions(nn.Module):
    """Positions enter inside attention instead."""

    def __init__(self, config: Config) -> None:
        super().__init__()

    def forward(self, x: Tensor, real: Tensor, record: Recorder) -> Tensor:
        return record("input", x.clone(), Copy(x))


class LearnedPositions(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.table = nn.Embedding(config.max_positions, config.d_model)

    def look_up(self, x: Tensor, record: Recorder) -> Tensor:
        places = torch.arange(x.shape[1]).repeat(x.shape[0], 1)
        ids = record("position_ids", places, Given(places))
        return record("positions", self.table(ids), Lookup(ids, self.table.weight))

    def forward(self, x: Tensor, real: Tensor, record: Recorder) -> Tensor:
        positions = self.look_up(x, record)
        return record("input", x + positions, Add(x, positions))


class PositionsAndSegments(LearnedPositions):
    """BERT also marks which of two sentences a token is in. One text is all segment 0."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.segments = nn.Embedding(config.segments, config.d_model)
        self.norm = LayerNorm(config.d_model, config.norm_eps)

    def forward(self, x: Tensor, real: Tensor, record: Recorder) -> Tensor:
        positions = self.look_up(x, record)
        first = torch.zeros(x.shape[:2], dtype=torch.long)
        ids = record("segment_ids", first, Given(first))
        segments = record("segments", self.segments(ids), Lookup(ids, self.segments.weight))
        x = record("input", x + segments + positions, Add(x, segments, positions))
        return self.norm(x, real, record.within(norm="input_norm"))
