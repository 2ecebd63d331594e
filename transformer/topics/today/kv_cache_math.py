"""Writing token by token, once with the key-value cache and once without it."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from transformer.running.model import Model
from transformer.running.predictor import Predictor, next_logits
from transformer.trace.address import Address

MOST_PASSES = 24
MOST_MULTIPLICATIONS = 4e10  # roughly, in all the passes without the cache: a large model gets fewer passes

KEYS, VALUES = (Address("decoder", 0, "self_attention", role=role) for role in "kv")


class Product(NamedTuple):
    """A [rows, inner] matrix times an [inner, columns] one. All heads' rows count as rows of one product."""

    rows: int
    inner: int
    columns: int


class ProductCounter(TorchFunctionMode):
    """Notes every matrix product that this thread runs inside it."""

    def __init__(self) -> None:
        super().__init__()
        self.products = Counter[Product]()

    def __torch_function__(
        self, function: Callable[..., object], types: object, args: Sequence[Any] = (), kwargs: Any = None
    ) -> object:
        result = function(*args, **kwargs or {})
        if function.__name__ in ("linear", "matmul") and isinstance(result, Tensor) and result.numel():
            self.products[Product(result.shape[:-1].numel(), args[0].shape[-1], result.shape[-1])] += 1
        return result


class Pass(NamedTuple):
    """What it took to score one next token."""

    products: Counter[Product]
    largest_logit: float

    @property
    def multiplications(self) -> int:
        return sum(times * rows * inner * columns for (rows, inner, columns), times in self.products.items())


class Turn(NamedTuple):
    """The same pass, made both ways."""

    uncached: Pass
    cached: Pass
    reused: int  # the tokens whose rows were in the cache before it
    length: int  # and after it
    numbers_kept: int  # in the whole cache, after it
    bytes_kept: int
    logit_difference: float  # the largest, over the vocabulary


class Writing(NamedTuple):
    turns: list[Turn]
    rows: dict[Address, Tensor]  # of the first head of `KEYS` and `VALUES`, as the cache has them: [token, d_k]


@torch.no_grad()
def both_ways(model: Model, source: tuple[int, ...], target: tuple[int, ...], given: int) -> Writing:
    """The first pass reads `given` tokens of the target, and each later one reads one more. The encoder runs once."""
    predictor, turns = Predictor(model.network, source), list[Turn]()
    affordable = int(MOST_MULTIPLICATIONS / (model.size * (len(source) + len(target))))
    for length in range(given, len(target) + 1)[: min(max(affordable, 2), MOST_PASSES)]:
        prefixes, before = [target[:length]], predictor.cache.shared.get(KEYS)
        with ProductCounter() as without_cache:
            uncached = next_logits(model.network, prefixes, predictor.memory)
        with ProductCounter() as with_cache:
            cached = predictor.cached_logits(prefixes)
        kept = predictor.cache.shared.values()
        turns.append(
            Turn(
                Pass(without_cache.products, uncached.max().item()),
                Pass(with_cache.products, cached.max().item()),
                reused=0 if before is None else before.shape[2],
                length=length,
                numbers_kept=sum(each.numel() for each in kept),
                bytes_kept=sum(each.nbytes for each in kept),
                logit_difference=(cached - uncached).abs().max().item(),
            )
        )
    return Writing(turns, {address: predictor.cache.shared[address][0, 0].clone() for address in (KEYS, VALUES)})
