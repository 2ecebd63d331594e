"""The models on this server, and which of them a visitor may use."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from cachetools import LRUCache, cached

from transformer.analysis.bounds import finite
from transformer.analysis.teaching import FineTunedModel
from transformer.checkpoints import hub
from transformer.checkpoints.loading import BUNDLED, load, on_disk
from transformer.embed.fine_tuned_cache import FINE_TUNED
from transformer.embed.hosting import OFFERED
from transformer.embed.result_cache import RESULTS
from transformer.embed.turns import AT_THE_MODEL
from transformer.errors import InputError
from transformer.running.model import Model
from transformer.running.run import Run, Weights
from transformer.trace.trace import Trace

MAX_LOADED_MODELS = 2  # besides the bundled ones and those that the host named
MOST_OPENED = 8

Result = TypeVar("Result")


class LoadedModels(LRUCache[str, Model]):
    def popitem(self) -> tuple[str, Model]:
        name, model = super().popitem()
        _forget(model)
        return name, model


def _forget(model: Model) -> None:
    FINE_TUNED.forget(model)
    RESULTS.forget(model)


OPENED = LRUCache[str, Path](MOST_OPENED)  # what the host has opened in the app, and where it is
LOADED = LoadedModels(MAX_LOADED_MODELS)
_loading = threading.Lock()


@cached(LRUCache(len(BUNDLED)), condition=threading.Condition())
def bundled(name: str) -> Model:
    return load(name)


@cached(LRUCache(MAX_LOADED_MODELS), condition=threading.Condition())
def named_by_a_script(name: str) -> Model:
    return load(name)


def load_model(name: str) -> None:
    """Opens a folder, or a model that is already downloaded, afresh. Only the host's own dialog calls this."""
    if name in OFFERED or name in BUNDLED:
        return
    folder = on_disk(name)
    if folder is None:
        raise InputError("unknown_model", model=name)
    with _loading:
        _load(name, folder.absolute())


def _load(name: str, folder: Path) -> None:
    """A model of this name stays until the new one has loaded."""
    model = replace(load(folder), name=name)
    if name in LOADED:
        _forget(LOADED[name])
    LOADED[name], OPENED[name] = model, folder


@dataclass(frozen=True)
class ServerModels:
    is_host: bool = False
    own: Model | None = None  # one that a script gave to `show`
    shown: Trace | None = None  # likewise; it stands for the plain run of its text

    def names(self) -> list[str]:
        own, brought = [self.own.name] if self.own else [], sorted(OPENED) if self.is_host else []
        return list(dict.fromkeys([*own, *OFFERED, *BUNDLED, *brought]))

    def model(self, name: str) -> Model:
        """`name` comes from a request, so it is looked up, and never taken as a path or downloaded."""
        if self.own and name == self.own.name:
            return self.own
        if name in OFFERED or name in BUNDLED:
            return OFFERED.get(name) or bundled(name)
        if not self.is_host:
            raise InputError("not_offered")
        with _loading:
            if name not in LOADED:
                folder = OPENED.get(name) or hub.downloaded(name)
                if folder is None:
                    raise InputError("unknown_model", model=name)
                _load(name, folder)
            return LOADED[name]

    def fine_tuned(self, weights: Weights) -> FineTunedModel:
        return FINE_TUNED.after(
            self.model(weights.model).reading(weights.reading), weights.snapshot, weights.gradient_steps
        )

    def trace(self, run: Run) -> Trace:
        if self.shown is not None and run == Run(self.shown.transcript.model, self.shown.transcript.text):
            return finite(self.shown)
        model = self.fine_tuned(run.weights).model
        return RESULTS.get(
            (model, run), _in_turn(lambda: finite(run.trace(model))), may_be_large=run.model not in BUNDLED
        )

    def remembered(self, key: Any, compute: Callable[[], Result], runs_a_model: bool = False) -> Result:
        return RESULTS.get(key, _in_turn(compute) if runs_a_model else compute)


def _in_turn(compute: Callable[[], Result]) -> Callable[[], Result]:
    def waiting_first() -> Result:
        AT_THE_MODEL.wait()
        return compute()

    return waiting_first
