"""The sizes and choices that define a Transformer. The defaults are the paper's choices, at a small size."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    vocab_size: int
    d_model: int = 128
    heads: int = 4
    d_ff: int = 512
    encoder_layers: int = 3
    decoder_layers: int = 3
    dropout: float = 0.1
    norm_eps: float = 1e-5

    # Each of these picks one small module; see `parts.py`.
    norm: str = "layer"
    norm_placement: str = "post"
    positions: str = "sinusoidal"
    self_attention: str = "scaled"
    cross_attention: str = "scaled"
    feed_forward: str = "plain"
    activation: str = "relu"
    output: str = "linear"

    # Details in which the pretrained families depart from the paper.
    head_width: int | None = None
    key_value_heads: int | None = None
    attention_bias: bool = True
    feed_forward_bias: bool = True
    scale_embedding: bool = True
    tied_output: bool = True
    max_positions: int = 512
    segments: int = 0
    rotary_base: float = 10_000
    relative_buckets: int = 32
    relative_reach: int = 128

    @property
    def d_k(self) -> int:
        return self.head_width or self.d_model // self.heads
