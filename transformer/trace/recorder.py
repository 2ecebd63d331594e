"""`record(name, value, operation)`: the one call that the model makes to be seen."""

import linecache
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

from transformer.errors import InputError
from transformer.trace.operations import Operation

Edits = Mapping[str, Callable[[Tensor], Tensor]]


@dataclass(frozen=True)
class Step:
    name: str
    value: Tensor
    operation: Operation
    file: str
    line_number: int
    edited: bool

    @property
    def source(self) -> str:
        """The line of the model that computed this step."""
        return linecache.getline(self.file, self.line_number).strip()


class Listener(Protocol):
    def hear(self, name: str, value: Tensor, operation: Operation) -> Tensor:
        """Sees a step's value, and returns the value that the model goes on with."""


class Recorder:
    """Names the steps of one part of the model, and hands them to the run's listener, if any."""

    def __init__(self, listener: Listener | None = None, prefix: str = "") -> None:
        self.listener = listener
        self.prefix = prefix

    def within(self, part: str | int) -> "Recorder":
        return Recorder(self.listener, f"{self.prefix}{part}.")

    def __call__(self, name: str, value: Tensor, operation: Operation) -> Tensor:
        if self.listener is None:
            return value
        return self.listener.hear(self.prefix + name, value, operation)


OFF = Recorder()


class Editor:
    """Applies the edits of one run, and keeps nothing."""

    def __init__(self, edits: Edits | None = None) -> None:
        self.edits = edits or {}

    def hear(self, name: str, value: Tensor, operation: Operation) -> Tensor:
        if name not in self.edits:
            return value
        try:
            edited = self.edits[name](value.clone())  # a copy, since an edit may work in place
        except Exception as error:
            raise InputError("edit_failed", name=name, reason=error) from error
        if not isinstance(edited, Tensor) or edited.shape != value.shape:
            raise InputError("edit_shape", name=name, shape=list(value.shape))
        return edited.to(value.dtype)


class Tape(Editor):
    """Applies the edits of one run, and keeps every step."""

    def __init__(self, edits: Edits | None = None) -> None:
        super().__init__(edits)
        self.steps: dict[str, Step] = {}

    def hear(self, name: str, value: Tensor, operation: Operation) -> Tensor:
        # Operations name their operands by identity, so each step gets a tensor object of its own.
        value = super().hear(name, value, operation).detach()
        caller = sys._getframe(2)
        self.steps[name] = Step(name, value, operation, caller.f_code.co_filename, caller.f_lineno, name in self.edits)
        return value
