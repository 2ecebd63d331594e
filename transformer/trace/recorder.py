"""`record(role, value, operation)`: the one call that the model makes to be seen."""

import linecache
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol, cast

from torch import Tensor

from transformer.errors import InputError
from transformer.trace.address import Address
from transformer.trace.operations import Operation

Edit = Callable[[Tensor], Tensor]


class Borrowed(NamedTuple):
    """An edit that puts an earlier step's value in the place of this one's."""

    step: str


Edits = Mapping[str, Edit | Borrowed]

TOP = Address()


class Step(NamedTuple):
    address: Address
    value: Tensor
    operation: Operation
    file: str
    line_number: int
    edited: bool

    @property
    def name(self) -> str:
        return self.address.name

    @property
    def source(self) -> str:
        """The line of the model that computed this step."""
        return linecache.getline(self.file, self.line_number).strip()


class Listener(Protocol):
    def hear(self, address: Address, value: Tensor, operation: Operation) -> Tensor:
        """Sees a step's value, and returns the value that the model goes on with."""


class Recorder:
    """Gives the steps of one part of the model their address, and hands them to the run's listener, if any."""

    def __init__(self, listener: Listener | None = None, address: Address = TOP) -> None:
        self.listener = listener
        self.address = address

    def within(self, **part: Any) -> "Recorder":
        """`part` is a field of the address, such as `layer=0`."""
        return self if self.listener is None else Recorder(self.listener, self.address._replace(**part))

    def __call__(self, role: str, value: Tensor, operation: Operation) -> Tensor:
        if self.listener is None:
            return value
        return self.listener.hear(self.address.beside(role), value, operation)


OFF = Recorder()


class Editor:
    """Applies the edits of one run, and keeps only what they borrow."""

    def __init__(self, edits: Edits | None = None) -> None:
        self.edits = edits or {}
        self.lenders = {edit.step for edit in self.edits.values() if isinstance(edit, Borrowed)}
        self.lent: dict[str, Tensor] = {}

    def hear(self, address: Address, value: Tensor, operation: Operation) -> Tensor:
        if self.edits:
            value = self.edited(name := address.name, value)
            if name in self.lenders:
                self.lent[name] = value
        return value

    def edited(self, name: str, value: Tensor) -> Tensor:
        edit = self.edits.get(name)
        if isinstance(edit, Borrowed):
            return self.earlier(edit.step)
        return self.called(name, value) if name in self.edits else value

    def earlier(self, name: str) -> Tensor:
        return self.lent[name]

    def called(self, name: str, value: Tensor) -> Tensor:
        try:
            edited = cast(Edit, self.edits[name])(value.clone())  # a copy, since an edit may work in place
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

    def hear(self, address: Address, value: Tensor, operation: Operation) -> Tensor:
        caller, name = sys._getframe(2), address.name
        edited = name in self.edits
        value = self.kept(self.edited(name, value) if edited else value)
        self.steps[name] = Step(address, value, operation, caller.f_code.co_filename, caller.f_lineno, edited)
        return value

    def earlier(self, name: str) -> Tensor:
        return self.steps[name].value

    def kept(self, value: Tensor) -> Tensor:
        """Operations name their operands by identity, so each step gets a tensor object of its own."""
        return value.detach()
