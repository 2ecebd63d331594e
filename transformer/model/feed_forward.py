"""The feed-forward layer, which works on each token separately."""

from collections.abc import Callable
from functools import partial

from torch import Tensor, nn
from torch.nn import functional

from transformer.model.config import Config
from transformer.trace.operations import Activate, Linear
from transformer.trace.recorder import OFF, Recorder

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
    "silu": functional.silu,
    "tanh": functional.tanh,
}


class FeedForward(nn.Module):
    """FFN(x) = activation(x W₁ + b₁) W₂ + b₂. The paper's activation is ReLU: max(0, ·)."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.activation = config.activation
        self.activate = ACTIVATIONS[config.activation]
        self.w_1 = nn.Linear(config.d_model, config.d_ff, config.feed_forward_bias)
        self.w_2 = nn.Linear(config.d_ff, config.d_model, config.feed_forward_bias)

    def forward(self, x: Tensor, record: Recorder = OFF) -> Tensor:
        hidden = record("hidden", self.w_1(x), Linear(x, self.w_1))  # [batch, token, d_ff]
        active = record("activation", self.activate(hidden), Activate(hidden, self.activation))
        return record("output", self.w_2(active), Linear(active, self.w_2))
