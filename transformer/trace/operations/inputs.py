"""Operations that turn tokens and their positions into numbers."""

from dataclasses import dataclass

from torch import Tensor

from transformer.trace.arithmetic import Constant, Expression, Index, apply
from transformer.trace.operations.base import TOKEN_VECTORS, FixedAxes, Reach, Reader


@dataclass
class Given(FixedAxes):
    """One whole number a token, supplied from outside the network."""

    kind = "given"
    layout = ("batch", "token")
    numbers: Tensor

    def explain(self, index: Index, read: Reader) -> Expression:
        return Constant(self.numbers[index].item())


@dataclass
class Lookup(FixedAxes):
    kind = "lookup"
    layout = TOKEN_VECTORS
    ids: Tensor
    table: Tensor
    scaled: bool = False

    def explain(self, index: Index, read: Reader) -> Expression:
        batch, token, feature = index
        row = read(self.ids, batch, token)
        entry = apply("row_of", row, read(self.table, int(row.value), feature))
        return entry * apply("sqrt", self.table.shape[1]) if self.scaled else entry

    def reach(self, operand: Tensor, cell: Index) -> Reach:
        return (None, None, cell[1])


@dataclass
class Sinusoid(FixedAxes):
    kind = "sinusoid"
    layout = TOKEN_VECTORS
    d_model: int
    base: float

    def explain(self, index: Index, read: Reader) -> Expression:
        _, position, feature = index
        exponent = Constant(feature - feature % 2) / self.d_model
        return apply("cos" if feature % 2 else "sin", Constant(position) / Constant(self.base) ** exponent)


@dataclass
class PaddingMask(FixedAxes):
    kind = "padding_mask"
    layout = ("batch", "key")
    real: Tensor

    def explain(self, index: Index, read: Reader) -> Expression:
        batch, key = index
        return apply("less", key, int(self.real[batch].sum()))


@dataclass
class CausalMask(FixedAxes):
    kind = "causal_mask"
    layout = ("batch", "query", "key")

    def explain(self, index: Index, read: Reader) -> Expression:
        _, query, key = index
        return apply("at_most", key, query)
