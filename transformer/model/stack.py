"""The encoder or the decoder: embed the tokens, mark their positions, and pass them through the layers."""

from math import sqrt

from torch import nn

from transformer.model import parts
from transformer.model.batch import Batch
from transformer.model.config import Config
from transformer.model.layers import Memory
from transformer.model.masks import Masks, lower_triangle
from transformer.trace.operations import CausalMask, Copy, Given, Lookup, PaddingMask
from transformer.trace.recorder import Recorder


class Stack(nn.Module):
    def __init__(self, config: Config, depth: int, causal: bool) -> None:
        super().__init__()
        self.causal = causal
        self.scaled = config.scale_embedding
        self.positions = parts.POSITIONS[config.positions](config)
        self.dropout = nn.Dropout(config.dropout)
        self.layers = nn.ModuleList(parts.layer(config, causal and config.encoder_layers > 0) for _ in range(depth))
        # Post-norm layers end on a norm. Pre-norm layers do not, so one more follows the last.
        self.norm = parts.norm(config) if config.norm_placement == "pre" else None

    def forward(self, tokens: Batch, table: nn.Embedding, memory: Memory | None, record: Recorder) -> Memory:
        ids = record("tokens", tokens.ids, Given(tokens.ids))
        scale = sqrt(table.embedding_dim) if self.scaled else 1
        x = record("embedding", table(ids) * scale, Lookup(ids, table.weight, self.scaled))  # [batch, token, d_model]
        x = self.dropout(self.positions(x, tokens, record))

        masks = Masks(record("padding_mask", tokens.real, PaddingMask(tokens.real)))
        if self.causal:
            causal = record("causal_mask", lower_triangle(tokens.real), CausalMask())
            masks = Masks(masks.padding, causal)

        for number, layer in enumerate(self.layers):
            x = layer(x, masks, memory, record.within(layer=number))
        if self.norm is not None:
            x = self.norm(x, masks.padding, record.within(norm="norm"))
        return Memory(record("output", x.clone(), Copy(x)), masks)
