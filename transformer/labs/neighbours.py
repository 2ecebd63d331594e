"""Which tokens lie nearest to one another in the embedding table."""

from torch.nn.functional import normalize

from transformer.running.model import Model
from transformer.trace.arithmetic import Expression, apply, total
from transformer.trace.operations.base import Reader

TABLE = "embedding.weight"


def nearest(model: Model, token: int, count: int) -> list[tuple[int, float]]:
    """Other tokens and their cosines with this one, nearest first."""
    table = model.network.embedding.weight.detach()
    cosines = (table @ normalize(table[token], dim=0) / table.norm(dim=1)).nan_to_num()
    found = cosines.topk(min(count + 1, len(cosines)))
    pairs = zip(found.indices.tolist(), found.values.tolist(), strict=True)
    return [(other, cosine) for other, cosine in pairs if other != token][:count]


def cosine(model: Model, token: int, other: int) -> Expression:
    table, read = model.network.embedding.weight, Reader(lambda _: TABLE)
    first, second = (apply("sqrt", total(cell**2 for cell in read.along(table, each, None))) for each in (token, other))
    return read.dot(table, (token, None), table, (other, None)) / (first * second)
