"""The norm before the sublayer, as in GPT-2, T5 and Llama."""

from torch import Tensor

from transformer.model.add_norm import AddNorm, Sublayer
from transformer.trace.operations import Add
from transformer.trace.recorder import Recorder


class PreNorm(AddNorm):
    """x + Sublayer(Norm(x))"""

    def forward(self, x: Tensor, sublayer: Sublayer, real: Tensor, record: Recorder) -> Tensor:
        change = self.dropout(sublayer(self.norm(x, real, record.within("norm")), record))
        return record("residual", x + change, Add(x, change))
