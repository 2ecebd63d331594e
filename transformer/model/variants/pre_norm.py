"""The norm before each sublayer, as in GPT-2, T5 and Llama."""

from torch import Tensor

from transformer.model.layers import Layer, Memory
from transformer.model.masks import Masks
from transformer.trace.operations import Add
from transformer.trace.recorder import OFF, Recorder


class PreNormLayer(Layer):
    def forward(self, x: Tensor, masks: Masks, memory: Memory | None = None, record: Recorder = OFF) -> Tensor:
        """Three times x = x + Sublayer(Norm(x))."""
        record = record.within(sublayer="self_attention")
        normed = self.around_self_attention["norm"](x, masks.padding, record.within(norm="norm"))
        change = self.dropout(self.self_attention(normed, normed, masks, record))
        x = record("residual", x + change, Add(x, change))

        if memory is not None:
            record = record.within(sublayer="cross_attention")
            normed = self.around_cross_attention["norm"](x, masks.padding, record.within(norm="norm"))
            change = self.dropout(self.cross_attention(normed, memory.vectors, memory.masks, record))
            x = record("residual", x + change, Add(x, change))

        record = record.within(sublayer="feed_forward")
        normed = self.around_feed_forward["norm"](x, masks.padding, record.within(norm="norm"))
        change = self.dropout(self.feed_forward(normed, record))
        return record("residual", x + change, Add(x, change))
