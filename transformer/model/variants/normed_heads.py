"""Qwen3's attention: each head's queries and keys are normalized before they are compared."""

from torch import Tensor

from transformer.model.config import Config
from transformer.model.masks import Masks
from transformer.model.variants.grouped import GroupedAttention
from transformer.model.variants.rms_norm import RMSNorm
from transformer.trace.recorder import Recorder


class NormedHeads(GroupedAttention):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.q_norm, self.k_norm = RMSNorm(config.d_k, config.norm_eps), RMSNorm(config.d_k, config.norm_eps)

    def score(self, q: Tensor, k: Tensor, masks: Masks, record: Recorder) -> Tensor:
        q = self.q_norm(q, masks.padding, record.within(norm="q_norm"))
        k = self.k_norm(k, masks.padding, record.within(norm="k_norm"))
        return super().score(q, k, masks, record)
