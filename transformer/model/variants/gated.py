"""The gated feed-forward layer of Flan-T5 (GEGLU) and Llama (SwiGLU)."""

from torch import Tensor, nn

from transformer.model.config import Config
from transformer.model.feed_forward import FeedForward
from transformer.trace.operations import Activate, Linear, Multiply
from transformer.trace.recorder import OFF, Recorder


class GatedFeedForward(FeedForward):
    """FFN(x) = (activation(x W₁) ⊙ x W₃) W₂"""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.w_3 = nn.Linear(config.d_model, config.d_ff, config.feed_forward_bias)

    def forward(self, x: Tensor, record: Recorder = OFF) -> Tensor:
        hidden = record("hidden", self.w_1(x), Linear(x, self.w_1))
        gate = record("activation", self.activate(hidden), Activate(hidden, self.activation))
        content = record("content", self.w_3(x), Linear(x, self.w_3))
        gated = record("gated", gate * content, Multiply(gate, content))
        return record("output", self.w_2(gated), Linear(gated, self.w_2))
