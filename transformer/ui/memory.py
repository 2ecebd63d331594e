"""The server's two caches, both bounded: loaded models, and results. All visitors share them, and only read them."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import is_dataclass
from functools import lru_cache
from typing import Any, Concatenate, ParamSpec, TypeVar

import torch

from transformer.checkpoints.loading import BUNDLED, load, on_disk
from transformer.errors import InputError
from transformer.run import Model
from transformer.ui.hosting import OFFERED

MAX_RESULT_BYTES = 250_000_000
MAX_RESULTS = 200
MAX_LOADED_MODELS = 2  # besides the bundled ones and those that the host named

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# One visitor's pass must leave cores for the others.
torch.set_num_threads(max(1, min(4, (os.cpu_count() or 1) // 2)))


def size_of(value: object) -> int:
    if isinstance(value, torch.Tensor):
        return value.untyped_storage().nbytes()
    if isinstance(value, Mapping):
        return sum(map(size_of, value.values()))
    if isinstance(value, list | tuple):
        return sum(map(size_of, value))
    if is_dataclass(value):
        return size_of(vars(value))
    return len(value) if isinstance(value, str) else 32


class Results:
    """Forgets the least recently used first. One result may exceed the bound, until the next large one is due."""

    def __init__(self, max_bytes: int, max_count: int) -> None:
        self.max_bytes, self.max_count = max_bytes, max_count
        self.entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self.lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], Result], may_be_large: bool = False) -> Result:
        with self.lock:
            if key in self.entries:
                self.entries.move_to_end(key)
                return self.entries[key][0]
            if may_be_large:
                self._forget(lambda _, size: size > self.max_bytes)
        result = compute()
        size = size_of(result)
        with self.lock:
            if size > self.max_bytes:
                self._forget(lambda _, size: size > self.max_bytes)
            self.entries[key] = (result, size)
            while len(self.entries) > self.max_count or self._bounded_bytes() > self.max_bytes:
                del self.entries[next(key for key, (_, size) in self.entries.items() if size <= self.max_bytes)]
        return result

    def forget(self, model: Model) -> None:
        with self.lock:
            self._forget(lambda key, _: key[0] is model)

    def _bounded_bytes(self) -> int:
        return sum(size for _, size in self.entries.values() if size <= self.max_bytes)

    def _forget(self, condition: Callable[[Any, int], bool]) -> None:
        for key in [key for key, (_, size) in self.entries.items() if condition(key, size)]:
            del self.entries[key]


RESULTS = Results(MAX_RESULT_BYTES, MAX_RESULTS)

_loaded: OrderedDict[str, Model] = OrderedDict()
_loading = threading.Lock()
_bundled = lru_cache(maxsize=len(BUNDLED))(load)


def model_named(name: str) -> Model:
    """Never downloads."""
    if name in OFFERED or name in BUNDLED:
        return OFFERED.get(name) or _bundled(name)
    with _loading:
        if name not in _loaded:
            if on_disk(name) is None:
                raise InputError("unknown_model", model=name)
            _loaded[name] = load(name)
        _loaded.move_to_end(name)
        if len(_loaded) > MAX_LOADED_MODELS:
            RESULTS.forget(_loaded.popitem(last=False)[1])
        return _loaded[name]


def remembered(
    function: Callable[Concatenate[Model, Arguments], Result],
    model: Model,
    *arguments: Arguments.args,
    **options: Arguments.kwargs,
) -> Result:
    """`function(model, …)`, worked out once. The arguments must be hashable."""
    key = (model, function.__module__, function.__qualname__, arguments, tuple(options.items()))
    may_be_large = function is Model.run and model.name not in BUNDLED
    return RESULTS.get(key, lambda: function(model, *arguments, **options), may_be_large)
