"""Which vectors point the same way, and a flat picture of them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from transformer.trace.arithmetic import Expression, Operand, apply, products, total
from transformer.trace.operations.base import Reach, Reader
from transformer.trace.trace import Trace

TABLE = "embedding.weight"


def cosines(vectors: Tensor, vector: Tensor) -> Tensor:
    return (vectors @ normalize(vector, dim=0) / torch.linalg.vector_norm(vectors, dim=1)).nan_to_num()


def nearest(vectors: Tensor, own: int, count: int) -> list[tuple[int, float]]:
    """Other rows and their cosines with this one, nearest first."""
    found = cosines(vectors.detach(), vectors[own].detach()).topk(min(count + 1, len(vectors)))
    pairs = zip(found.indices.tolist(), found.values.tolist(), strict=True)
    return [(other, cosine) for other, cosine in pairs if other != own][:count]


def nearest_tokens(trace: Trace, token: int, count: int) -> list[tuple[int, float]]:
    return nearest(trace.tensor(TABLE), token, count)


def vector(trace: Trace, name: str, line: Reach) -> list[Operand]:
    return Reader(lambda _: name).along(trace.tensor(name), *line)


def cosine(first: Sequence[Expression], second: Sequence[Expression]) -> Expression:
    lengths = [apply("sqrt", total(cell**2 for cell in each)) for each in (first, second)]
    dot = total(products(first, second))
    return dot / (lengths[0] * lengths[1]) if dot.value else dot  # a vector of zeros has no direction


def cosine_of_tokens(trace: Trace, token: int, other: int) -> Expression:
    return cosine(*(vector(trace, TABLE, (each, None)) for each in (token, other)))


class Flattened(NamedTuple):
    centred: Tensor  # at length 1, less their mean: [vector, feature]
    directions: Tensor  # [2, feature]
    kept: float  # the share of the variance that lies along those two

    @property
    def points(self) -> Tensor:
        return self.centred @ self.directions.T


def flattened(vectors: Tensor) -> Flattened:
    """Principal component analysis. Lengths are set to 1 first, as the cosine ignores them."""
    units = normalize(vectors.detach().nan_to_num().double(), dim=1)
    centred = units - units.mean(dim=0)
    _, spread, directions = torch.linalg.svd(centred, full_matrices=False)
    return Flattened(centred, directions[:2], float((spread[:2].square().sum() / spread.square().sum()).nan_to_num()))
