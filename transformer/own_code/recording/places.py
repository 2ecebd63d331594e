"""Where a step happens: in which module, and on which line. Both are read from Python's call stack."""

import inspect
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from torch import nn

OUR_FOLDER = f"{Path(__file__).parents[1]}{os.sep}"
TORCH_FOLDER = f"{Path(torch.__file__).parent}{os.sep}"
EMPTY = nn.Module()  # it has only PyTorch's own attributes


class Place(NamedTuple):
    path: str = ""
    file: str | None = None
    line: int | None = None


Locate = Callable[[], Place | None]


def contents(value: object, path: str, depth: int = 3) -> Iterator[tuple[str, object]]:
    """The value itself or, if it is a plain list or dict, the things in it."""
    if isinstance(value, list | tuple | set | dict) and depth:
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from contents(each, f"{path}.{key}", depth - 1)
    else:
        yield path, value


def attributes(module: nn.Module, path: str) -> Iterator[tuple[str, object]]:
    """What a module holds in ordinary attributes, where PyTorch does not look."""
    for name, value in vars(module).items():
        if name not in vars(EMPTY):
            yield from contents(value, f"{path}.{name}".lstrip("."))


def all_modules(root: nn.Module) -> dict[str, nn.Module]:
    """Like `named_modules`, but it also finds layers that were put in a plain list."""
    found = list(root.named_modules())
    known = {id(module) for _, module in found}
    for path, module in found:  # the list grows as we go
        for inner_path, value in attributes(module, path):
            if isinstance(value, nn.Module) and id(value) not in known:
                new = [pair for pair in value.named_modules(prefix=inner_path) if id(pair[1]) not in known]
                found += new
                known |= {id(each) for _, each in new}
    return dict(found)


def locate(paths: dict[int, str]) -> Place | None:
    """The innermost running module among `paths`, and the innermost line outside PyTorch. None if none is running."""
    path = file = line = None
    frame = inspect.currentframe()
    while frame and (path is None or file is None):
        code = frame.f_code
        if code.co_filename.startswith(OUR_FOLDER):
            if path is not None:  # `check` called the module, so the user's lines have all been passed
                break
        else:
            is_library = code.co_filename.startswith(TORCH_FOLDER) or frame.f_globals.get("__package__") == "einops"
            if file is None and not is_library:
                file, line = code.co_filename, frame.f_lineno
            if path is None and code.co_argcount:
                path = paths.get(id(frame.f_locals.get(code.co_varnames[0])))
        frame = frame.f_back
    return None if path is None else Place(path, file, line)
