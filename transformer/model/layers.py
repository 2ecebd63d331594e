"""One layer, of the encoder or of the decoder."""

from typing import NamedTuple

from torch import Tensor, nn

from transformer.model import parts
from transformer.model.config import Config
from transformer.model.masks import Masks
from transformer.trace.recorder import OFF, Recorder


class Memory(NamedTuple):
    """What the encoder leaves for the decoder."""

    vectors: Tensor  # [batch, source token, d_model]
    masks: Masks


class Layer(nn.Module):
    """Self-attention, then cross-attention if there is an encoder to read, then feed-forward."""

    def __init__(self, config: Config, reads_memory: bool = False) -> None:
        super().__init__()
        self.self_attention = parts.ATTENTIONS[config.self_attention](config)
        self.around_self_attention = parts.add_norm(config)
        if reads_memory:
            self.cross_attention = parts.ATTENTIONS[config.cross_attention](config)
            self.around_cross_attention = parts.add_norm(config)
        self.feed_forward = parts.FEED_FORWARDS[config.feed_forward](config)
        self.around_feed_forward = parts.add_norm(config)

    def forward(self, x: Tensor, masks: Masks, memory: Memory | None = None, record: Recorder = OFF) -> Tensor:
        def attend_to_self(x: Tensor, record: Recorder) -> Tensor:
            return self.self_attention(x, x, masks, record)

        def attend_to_memory(x: Tensor, record: Recorder) -> Tensor:
            assert memory is not None
            return self.cross_attention(x, memory.vectors, memory.masks, record)

        real = masks.padding
        x = self.around_self_attention(x, attend_to_self, real, record.within("self_attention"))
        if memory is not None:
            x = self.around_cross_attention(x, attend_to_memory, real, record.within("cross_attention"))
        return self.around_feed_forward(x, self.feed_forward, real, record.within("feed_forward"))
