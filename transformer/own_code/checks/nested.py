"""Tensors inside tuples, lists, dicts and dataclasses."""

import copy
import dataclasses
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from torch import Tensor

Path = tuple[int | str, ...]


def parts_of(value: Any) -> dict[Any, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, tuple | list):
        return dict(zip(getattr(value, "_fields", range(len(value))), value, strict=True))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    return {}


def tensors_in(value: Any, path: Path = ()) -> Iterator[tuple[Path, Tensor]]:
    if isinstance(value, Tensor):
        yield path, value
    for key, part in parts_of(value).items():
        yield from tensors_in(part, (*path, key))


def with_tensors(value: Any, tensor_at: Callable[[Path], Tensor], path: Path = ()) -> Any:
    """A copy of `value` that holds other tensors."""
    if isinstance(value, Tensor):
        return tensor_at(path)
    parts = {key: with_tensors(part, tensor_at, (*path, key)) for key, part in parts_of(value).items()}
    if not parts:
        return value
    if isinstance(value, tuple | list):
        return type(value)(*parts.values()) if hasattr(value, "_fields") else type(value)(parts.values())
    other = copy.copy(value)
    for key, part in parts.items():
        if isinstance(value, Mapping):
            other[key] = part
        else:
            object.__setattr__(other, key, part)  # a dataclass may be frozen
    return other
