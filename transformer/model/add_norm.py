"""Add & Norm: the residual connection and the norm around every sublayer."""

from collections.abc import Callable

from torch import Tensor, nn

from transformer.trace.operations import Add
from transformer.trace.recorder import Recorder

Sublayer = Callable[[Tensor, Recorder], Tensor]


class AddNorm(nn.Module):
    """Norm(x + Sublayer(x)): post-norm, as in the paper."""

    def __init__(self, norm: nn.Module, dropout: float) -> None:
        super().__init__()
        self.norm = norm
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, sublayer: Sublayer, real: Tensor, record: Recorder) -> Tensor:
        change = self.dropout(sublayer(x, record))
        x = record("residual", x + change, Add(x, change))
        return self.norm(x, real, record.within("norm"))
