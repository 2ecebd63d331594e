"""Grouped keys and values, of Llama and Qwen: several query heads read one key head and one value head."""

from torch import Tensor

from transformer.model.attention import MultiHeadAttention
from transformer.trace.operations import Dot, WeightedSum
from transformer.trace.recorder import Recorder


def for_each_head(shared: Tensor, queries: Tensor) -> Tensor:
    return shared.repeat_interleave(queries.shape[1] // shared.shape[1], dim=1)


class GroupedAttention(MultiHeadAttention):
    def dot(self, q: Tensor, k: Tensor, record: Recorder) -> Tensor:
        return record("scores", q @ for_each_head(k, q).mT, Dot(q, k))

    def blend(self, weights: Tensor, v: Tensor, record: Recorder) -> Tensor:
        return record("heads", weights @ for_each_head(v, weights), WeightedSum(weights, v))
