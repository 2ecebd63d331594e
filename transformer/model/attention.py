"""Multi-head attention: softmax(Q Kᵀ / √d_k) V in each head, then one linear layer over them all."""

from math import sqrt

from torch import Tensor, nn

from transformer.model.config import Config
from transformer.model.masks import Masks
from transformer.trace.operations import Concat, DivideByRoot, Dot, Linear, Mask, Softmax, WeightedSum
from transformer.trace.recorder import OFF, Recorder


class MultiHeadAttention(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.d_k = config.d_k
        query_width = config.heads * config.d_k
        key_width = (config.key_value_heads or config.heads) * config.d_k
        self.w_q = nn.Linear(config.d_model, query_width, config.attention_bias)
        self.w_k = nn.Linear(config.d_model, key_width, config.attention_bias)
        self.w_v = nn.Linear(config.d_model, key_width, config.attention_bias)
        self.w_o = nn.Linear(query_width, config.d_model, config.attention_bias and config.mixing_bias)

    def forward(self, x: Tensor, memory: Tensor, masks: Masks, record: Recorder = OFF) -> Tensor:
        """The tokens of `x` ask, and those of `memory` answer. In self-attention the two are the same."""
        q = record("q", self.split_heads(self.w_q(x)), Linear(x, self.w_q, self.d_k, "query"))
        k = record("k", self.split_heads(self.w_k(memory)), Linear(memory, self.w_k, self.d_k, "key"))
        v = record("v", self.split_heads(self.w_v(memory)), Linear(memory, self.w_v, self.d_k, "key"))

        scores = self.score(q, k, masks, record)  # [batch, head, query, key]
        masked = record("masked", masks.hide(scores), Mask(scores, *masks))
        weights = record("weights", masked.softmax(dim=-1), Softmax(masked))
        heads = self.blend(weights, v, record)  # [batch, head, query, d_k]

        concat = record("concat", heads.transpose(1, 2).flatten(2), Concat(heads))  # [batch, query, head × d_k]
        return record("output", self.w_o(concat), Linear(concat, self.w_o))

    def score(self, q: Tensor, k: Tensor, masks: Masks, record: Recorder) -> Tensor:
        scores = self.dot(q, k, record)
        return record("scaled", scores / sqrt(self.d_k), DivideByRoot(scores, self.d_k))

    def dot(self, q: Tensor, k: Tensor, record: Recorder) -> Tensor:
        return record("scores", q @ k.mT, Dot(q, k))

    def blend(self, weights: Tensor, v: Tensor, record: Recorder) -> Tensor:
        return record("heads", weights @ v, WeightedSum(weights, v))

    def split_heads(self, x: Tensor) -> Tensor:
        """[batch, token, head × d_k] → [batch, head, token, d_k]"""
        return x.unflatten(-1, (x.shape[-1] // self.d_k, self.d_k)).transpose(1, 2)
