"""The operations that score a pass against the right tokens."""

from dataclasses import dataclass

from torch import Tensor

from transformer.trace.arithmetic import Expression, Index, apply, total
from transformer.trace.operations.base import FixedAxes, Reach, Reader


@dataclass
class TokenLoss(FixedAxes):
    """−ln of the probability that each of the `positions` gave its right token."""

    kind = "token_loss"
    layout = ("batch", "answer")
    probabilities: Tensor
    positions: list[int]
    tokens: list[int]
    logits: Tensor | None = None
    lost: tuple[Index, ...] = ()  # cells whose probability is too small to hold, and is taken from the `logits`

    def explain(self, index: Index, read: Reader) -> Expression:
        batch, answer = index
        position, token = self.positions[answer], self.tokens[answer]
        if self.logits is None or index not in self.lost:
            return -apply("ln", read(self.probabilities, batch, position, token))
        row = read.along(self.logits, batch, position, None)
        largest = max(score.value for score in row)
        return apply("ln", total(apply("exp", score - largest) for score in row)) + largest - row[token]

    def reach(self, operand: Tensor, cell: Index) -> Reach:
        return (cell[0], None)


@dataclass
class Average(FixedAxes):
    kind = "average"
    layout = ("batch",)
    x: Tensor

    def explain(self, index: Index, read: Reader) -> Expression:
        return total(read.along(self.x, index[0], None)) / self.x.shape[1]

    def reach(self, operand: Tensor, cell: Index) -> Reach:
        return (cell[0],)
