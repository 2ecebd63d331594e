"""Each way of scoring, with grouped keys and values, and with normed heads too. A variation hands on to the next."""

from transformer.model.variants.grouped import GroupedAttention
from transformer.model.variants.normed_heads import NormedHeads
from transformer.model.variants.relative import RelativeAttention, UnscaledAttention
from transformer.model.variants.rotary import RotaryAttention


class GroupedRotary(GroupedAttention, RotaryAttention):
    """Llama's and Qwen2's."""


class NormedRotary(NormedHeads, RotaryAttention):
    """Qwen3's."""


class GroupedUnscaled(GroupedAttention, UnscaledAttention): ...


class NormedUnscaled(NormedHeads, UnscaledAttention): ...


class GroupedRelative(GroupedAttention, RelativeAttention): ...


class NormedRelative(NormedHeads, RelativeAttention): ...
