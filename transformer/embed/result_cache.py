"""The server's cache of results. All visitors share it, and nothing is lost when it forgets."""

import threading
from collections.abc import Callable, Mapping
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import msgspec
import pandas as pd
import torch
from cachetools import LRUCache

from transformer.embed import process
from transformer.embed.turns import InProgress
from transformer.running.model import Model

MAX_RESULT_BYTES = 350_000_000
MAX_RESULTS = 2000

Result = TypeVar("Result")


def size_of(value: object) -> int:
    """Roughly, in bytes."""
    match value:
        case torch.Tensor():
            return value.untyped_storage().nbytes() + 1000
        case torch.nn.Module():  # one that is being trained: weights, gradients and two moments
            return 4 * size_of(value.state_dict())
        case pd.DataFrame():
            return int(value.memory_usage().sum())
        case Mapping():
            return sum(map(size_of, value.values()))
        case msgspec.Struct():
            return size_of(msgspec.structs.astuple(value))
        case list() | tuple():
            return sum(map(size_of, value))
        case str():
            return len(value)
    return size_of(vars(value)) if hasattr(value, "__dict__") else 32


class ResultCache:
    """Forgets the least recently used first. Beside them it keeps one result that is larger than the whole bound."""

    def __init__(self, max_bytes: int, max_count: int) -> None:
        self.usual = LRUCache[Any, Any](max_bytes, getsizeof=lambda entry: max(entry[1], max_bytes / max_count))
        self.large = LRUCache[Any, Any](1)
        self.forgotten = WeakValueDictionary[int, Any]()  # by id; a request may still be working with one
        self.lock, self.in_progress = threading.Lock(), InProgress()

    def get(self, key: tuple[Any, ...], compute: Callable[[], Result], may_be_large: bool = False) -> Result:
        with self.in_progress(key):
            return self._get(key, compute, may_be_large)

    def _get(self, key: tuple[Any, ...], compute: Callable[[], Result], may_be_large: bool) -> Result:
        with self.lock:
            entry = self.usual.get(key) or self.large.get(key)
            if entry is None and may_be_large and self.large:
                self.large.clear()  # so that two such results are never in memory at once
                process.give_back_memory()
        if entry is None:
            entry = (result := compute(), size_of(result))
            with self.lock:
                if not any(id(network) in self.forgotten for network in _networks(key)):
                    (self.large if entry[1] > self.usual.maxsize else self.usual)[key] = entry
        found: Result = entry[0]
        return found

    def forget(self, model: Model) -> None:
        """Everything whose key holds a model with this one's network."""
        with self.lock:
            self.forgotten[id(model.network)] = model.network
            for cache in (self.usual, self.large):
                for key in [key for key in cache if model.network in _networks(key)]:
                    del cache[key]


def _networks(key: tuple[Any, ...]) -> list[torch.nn.Module]:
    return [part.network for part in key if isinstance(part, Model)]


RESULTS = ResultCache(MAX_RESULT_BYTES, MAX_RESULTS)
