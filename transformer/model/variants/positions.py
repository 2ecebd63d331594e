"""Other ways to make a stack's input: learned positions (GPT-2, BERT), or none at this point (T5, Llama)."""

import torch
from torch import Tensor, nn

from transformer.model.batch import Batch
from transformer.model.config import Config
from transformer.model.norms import LayerNorm
from transformer.trace.operations import Add, Copy, Given, Lookup
from transformer.trace.recorder import Recorder


class NoPositions(nn.Module):
    """Positions enter inside attention instead."""

    def __init__(self, config: Config) -> None:
        super().__init__()

    def forward(self, x: Tensor, tokens: Batch, record: Recorder) -> Tensor:
        return record("input", x.clone(), Copy(x))


class LearnedPositions(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.padding_id = config.padding_id
        skipped = 0 if config.padding_id is None else config.padding_id + 1
        self.table = nn.Embedding(skipped + config.max_positions, config.d_model)

    def look_up(self, tokens: Batch, record: Recorder) -> Tensor:
        places = torch.arange(tokens.ids.shape[1]).repeat(len(tokens.ids), 1)
        if self.padding_id is not None:  # as in RoBERTa
            counted = tokens.ids != self.padding_id
            places = self.padding_id + counted.cumsum(dim=1) * counted
        ids = record("position_ids", places, Given(places))
        return record("positions", self.table(ids), Lookup(ids, self.table.weight))

    def forward(self, x: Tensor, tokens: Batch, record: Recorder) -> Tensor:
        positions = self.look_up(tokens, record)
        return record("input", x + positions, Add(x, positions))


class NormedPositions(LearnedPositions):
    """DistilBERT normalizes the sum."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.norm = LayerNorm(config.d_model, config.norm_eps)

    def forward(self, x: Tensor, tokens: Batch, record: Recorder) -> Tensor:
        return self.norm(super().forward(x, tokens, record), tokens.real, record.within(norm="input_norm"))


class PositionsAndSegments(NormedPositions):
    """BERT also marks which of two sentences a token is in. The second begins after the first separator."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.separator = -1 if config.separator is None else config.separator
        self.segments = nn.Embedding(config.segments, config.d_model)

    def forward(self, x: Tensor, tokens: Batch, record: Recorder) -> Tensor:
        positions = self.look_up(tokens, record)
        separators = (tokens.ids == self.separator).long()
        second = (separators.cumsum(dim=1) - separators).clamp(max=1)
        ids = record("segment_ids", second, Given(second))
        segments = record("segments", self.segments(ids), Lookup(ids, self.segments.weight))
        x = record("input", x + segments + positions, Add(x, segments, positions))
        return self.norm(x, tokens.real, record.within(norm="input_norm"))
