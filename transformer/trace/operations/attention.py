"""The operations of attention, the only ones in which tokens meet."""

from dataclasses import dataclass

from torch import Tensor

from transformer.trace.arithmetic import Constant, Expression, Formula, Index, apply, total
from transformer.trace.operations.base import ATTENTION_MAP, TOKEN_VECTORS, FixedAxes, Reach, Reader, SameAxes

LARGEST_PLAIN_EXPONENT = 30


def shared_head(head: int, queries: Tensor, shared: Tensor) -> int:
    """The key or value head that a query head reads: its own, unless heads share them in groups."""
    return head * shared.shape[1] // queries.shape[1]


def reading_heads(head: int, queries: Tensor, shared: Tensor) -> int | None:
    return head if shared.shape[1] == queries.shape[1] else None


@dataclass
class Dot(FixedAxes):
    kind = "dot"
    layout = ATTENTION_MAP
    q: Tensor
    k: Tensor

    def explain(self, index: Index, read: Reader) -> Expression:
        batch, head, query, key = index
        key_head = shared_head(head, self.q, self.k)
        return read.dot(self.q, (batch, head, query, None), self.k, (batch, key_head, key, None))

    def reach(self, operand: Tensor, cell: Index) -> Reach:
        batch, head, token, _ = cell
        if operand is self.q:
            return (batch, head, token, None)
        return (batch, reading_heads(head, self.q, self.k), None, token)


@dataclass
class DivideByRoot(SameAxes):
    kind = "scale"
    x: Tensor
    width: int

    def explain(self, index: Index, read: Reader) -> Expression:
        return read(self.x, *index) / apply("sqrt", self.width)


@dataclass
class Rotate(SameAxes):
    kind = "rotate"
    x: Tensor
    base: float
    speeds: tuple[float, ...]  # of each pair, beside the usual

    def explain(self, index: Index, read: Reader) -> Expression:
        batch, head, position, feature = index
        d_k = self.x.shape[-1]
        half = d_k // 2
        angle = Constant(position) / Constant(self.base) ** (Constant(2 * (feature % half)) / d_k)
        if (speed := self.speeds[feature % half]) != 1:
            angle *= speed
        own = read(self.x, *index) * apply("cos", angle)
        partner = read(self.x, batch, head, position, (feature + half) % d_k) * apply("sin", angle)
        return own - partner if feature < half else own + partner

    def reach(self, operand: Tensor, cell: Index) -> Reach:
        return (*cell[:-1], None)


@dataclass
class RelativeBias(FixedAxes):
    kind = "relative_bias"
    layout = ATTENTION_MAP
    buckets: Tensor
    table: Tensor

    def explain(self, index: Index, read: Reader) -> Expression:
        _, head, query, key = index
        bucket = int(self.buckets[query, key])
        return apply("row_of", Formula("bucket", (Constant(key) - query,), bucket), read(self.table, bucket, head))

    def reach(self, operand: Tensor, cell: Index) -> Reach:
        return (None, cell[1], None, None)


@dataclass
class Mask(SameAxes):
    kind = "mask"
    x: Tensor
    padding: Tensor
    causal: Tensor | None

    def explain(self, index: Index, read: Reader) -> Expression:
        batch, _, query, key = index
        causal = [] if self.causal is None else [read(self.causal, batch, query, key)]
        return apply("keep_if", read(self.x, *index), *causal, read(self.padding, batch, key))


@dataclass
class Softmax(SameAxes):
    kind = "softmax"
    x: Tensor

    def explain(self, index: Index, read: Reader) -> Expression:
        row = read.along(self.x, *index[:-1], None)
        # Taking the same number from every score changes nothing, and keeps exp readable and finite.
        largest = max(row, key=lambda score: score.value)
        shift = abs(largest.value) > LARGEST_PLAIN_EXPONENT
        powers = [apply("exp", score - largest if shift else score) for score in row]
        return powers[index[-1]] / total(powers)


@dataclass
class WeightedSum(FixedAxes):
    kind = "weighted_sum"
    layout = ("batch", "head", "query", "feature")
    weights: Tensor
    v: Tensor

    def explain(self, index: Index, read: Reader) -> Expression:
        batch, head, query, feature = index
        value_head = shared_head(head, self.weights, self.v)
        return read.dot(self.weights, (batch, head, query, None), self.v, (batch, value_head, None, feature))

    def reach(self, operand: Tensor, cell: Index) -> Reach:
        batch, head, row, column = cell
        if operand is self.weights:
            return (batch, head, row, None)
        return (batch, reading_heads(head, self.weights, self.v), None, column)


@dataclass
class Concat(FixedAxes):
    kind = "concat"
    layout = TOKEN_VECTORS
    heads: Tensor

    def explain(self, index: Index, read: Reader) -> Expression:
        batch, token, column = index
        head, feature = divmod(column, self.heads.shape[-1])
        return read(self.heads, batch, head, token, feature)

    def reach(self, operand: Tensor, cell: Index) -> Reach:
        batch, head, token, feature = cell
        return (batch, token, head * self.heads.shape[-1] + feature)
