"""T5's attention: no division by √d_k, and a learned bias for how far apart two tokens are."""

from math import log

import torch
from torch import Tensor, nn

from transformer.model.attention import MultiHeadAttention
from transformer.model.config import Config
from transformer.model.masks import Masks
from transformer.trace.operations import Add, RelativeBias
from transformer.trace.recorder import Recorder


class UnscaledAttention(MultiHeadAttention):
    def score(self, q: Tensor, k: Tensor, masks: Masks, record: Recorder) -> Tensor:
        return self.dot(q, k, record)


class RelativeAttention(UnscaledAttention):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.reach = config.relative_reach
        self.distances = nn.Embedding(config.relative_buckets, config.heads)

    def score(self, q: Tensor, k: Tensor, masks: Masks, record: Recorder) -> Tensor:
        scores = super().score(q, k, masks, record)
        keys = torch.arange(k.shape[2])
        buckets = self.buckets(keys - keys[-q.shape[2] :, None], both_ways=masks.causal is None)  # [query, key]
        table = self.distances.weight
        bias = record("position_bias", table.T[:, buckets].expand_as(scores), RelativeBias(buckets, table))
        return record("biased", scores + bias, Add(scores, bias))

    def buckets(self, offset: Tensor, both_ways: bool) -> Tensor:
        """Near distances get a bucket each; far ones share buckets that widen logarithmically."""
        count = self.distances.num_embeddings // (2 if both_ways else 1)
        distance = offset.abs() if both_ways else (-offset).clamp(min=0)
        near = count // 2
        far = near + ((distance / near).log() / log(self.reach / near) * (count - near)).long()
        bucket = torch.where(distance < near, distance, far.clamp(max=count - 1))
        return bucket + count * (offset > 0) if both_ways else bucket
