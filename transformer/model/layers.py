"""One layer, of the encoder or of the decoder."""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor, nn

from transformer.model.masks import Masks
from transformer.trace.operations import Add
from transformer.trace.recorder import OFF, Recorder


class Memory(NamedTuple):
    """What the encoder leaves for the decoder."""

    vectors: Tensor  # [batch, source token, d_model]
    masks: Masks


class Layer(nn.Module):
    """Self-attention, then cross-attention if there is an encoder to read, then feed-forward."""

    def __init__(
        self,
        self_attention: nn.Module,
        cross_attention: nn.Module | None,
        feed_forward: nn.Module,
        new_norm: Callable[[], nn.Module],
        dropout: float,
    ) -> None:
        super().__init__()
        self.self_attention = self_attention
        self.around_self_attention = nn.ModuleDict({"norm": new_norm()})
        if cross_attention is not None:
            self.cross_attention = cross_attention
            self.around_cross_attention = nn.ModuleDict({"norm": new_norm()})
        self.feed_forward = feed_forward
        self.around_feed_forward = nn.ModuleDict({"norm": new_norm()})
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, masks: Masks, memory: Memory | None = None, record: Recorder = OFF) -> Tensor:
        """Three times x = Norm(x + Sublayer(x)): post-norm, as in the paper."""
        record = record.within(sublayer="self_attention")
        change = self.dropout(self.self_attention(x, x, masks, record))
        x = record("residual", x + change, Add(x, change))
        x = self.around_self_attention["norm"](x, masks.padding, record.within(norm="norm"))

        if memory is not None:
            record = record.within(sublayer="cross_attention")
            change = self.dropout(self.cross_attention(x, memory.vectors, memory.masks, record))
            x = record("residual", x + change, Add(x, change))
            x = self.around_cross_attention["norm"](x, masks.padding, record.within(norm="norm"))

        record = record.within(sublayer="feed_forward")
        change = self.dropout(self.feed_forward(x, record))
        x = record("residual", x + change, Add(x, change))
        return self.around_feed_forward["norm"](x, masks.padding, record.within(norm="norm"))
