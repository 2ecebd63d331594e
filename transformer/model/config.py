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
    normed_heads: bool = False
    attention_bias: bool = True
    mixing_bias: bool = True  # whether W_O has one too
    feed_forward_bias: bool = True
    scale_embedding: bool = True
    tied_output: bool = True
    max_positions: int = 512
    output_activation: str | None = None  # inside the output layer, if not `activation`
    classes: int = 0
    segments: int = 0
    separator: int | None = None  # the token after which the second segment begins
    padding_id: int | None = None  # if given, positions count on from it
    rotary_base: float = 10_000
    rotary_slowdown: float = 1  # of pairs that turn few times within the context; see `variants/rotary.py`
    rotary_context: int = 8192
    rotary_few_turns: float = 1
    rotary_many_turns: float = 4
    relative_buckets: int = 32
    relative_reach: int = 128

    @property
    def d_k(self) -> int:
        return self.head_width or self.d_model // self.heads

    @property
    def gives_one_score(self) -> bool:
        """As a reranker does. There is nothing to choose between, so no softmax follows."""
        return self.classes == 1
