"""The steps of one run, by name, and the arithmetic behind any of their cells."""

import difflib
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from torch import Tensor, nn

from transformer.errors import InputError, UnknownStepError
from transformer.trace.arithmetic import Constant, Explanation, Index
from transformer.trace.operations.base import Axes, Reader
from transformer.trace.recorder import Step


def unknown_step(name: object, known: Iterable[str]) -> UnknownStepError:
    nearest = difflib.get_close_matches(str(name)[:100], list(known), n=1, cutoff=0)
    return UnknownStepError("unknown_step", name=str(name)[:100], nearest=nearest[0])


class Recording(Mapping[str, Tensor]):
    def __init__(self, steps: dict[str, Step], module: nn.Module | None = None) -> None:
        self.steps = steps
        self._module = module

    def __getitem__(self, name: str) -> Tensor:
        return self.step(name).value

    def __contains__(self, name: object) -> bool:
        return name in self.steps

    def __iter__(self) -> Iterator[str]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)

    def step(self, name: str) -> Step:
        if not isinstance(name, str) or name not in self.steps:
            raise unknown_step(name, self.steps)
        return self.steps[name]

    @cached_property
    def parameters(self) -> dict[str, Tensor]:
        """What the model learned, by name: its weights, and BatchNorm's running statistics."""
        return {} if self._module is None else self._module.state_dict(keep_vars=True)

    @cached_property
    def _names(self) -> dict[int, str]:
        return {id(tensor): name for name, tensor in [*self.parameters.items(), *self.items()]}

    def name_of(self, tensor: Tensor) -> str:
        return self._names[id(tensor)]

    def tensor(self, name: str) -> Tensor:
        """A step or a parameter."""
        return self.parameters[name] if isinstance(name, str) and name in self.parameters else self[name]

    def axes(self, name: str) -> Axes:
        return self.step(name).operation.axes(lambda operand: self.axes(self.name_of(operand)))

    def explain(self, name: str, index: Sequence[int]) -> Explanation:
        """Works one cell out again from its operands. A parameter has none: it was learned."""
        tensor = self.tensor(name)
        cell = _checked_index(name, index, tensor.shape)
        if name not in self.steps:
            return Explanation(name, cell, tensor[cell].item(), Constant(tensor[cell].item()))
        step = self.steps[name]
        with np.errstate(all="ignore"):
            expression = step.operation.explain(cell, Reader(self.name_of))
        return Explanation(
            name, cell, tensor[cell].item() if step.edited else expression.value, expression, step.edited
        )


def _checked_index(name: str, index: Sequence[int], shape: Sequence[int]) -> Index:
    try:
        return tuple(range(size)[operator.index(i)] for i, size in zip(index, shape, strict=True))
    except (TypeError, ValueError, IndexError):
        raise InputError("bad_index", name=name, index=index, shape=list(shape)) from None
