"""Lets the experiments use a module, and gives it back as it was."""

import copy
import random
import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from transformer.errors import InputError
from transformer.own_code.recording.places import all_modules, attributes

MOST_PARAMETERS = 500_000_000
CONTAINERS = (list, set, dict, OrderedDict)


def held_tensors(root: nn.Module) -> dict[Tensor, str]:
    """Every parameter, buffer and plain tensor that the module holds, registered or not, with its path."""
    held: dict[Tensor, str] = {}
    for path, module in all_modules(root).items():
        registered = [*module.named_parameters(path, recurse=False), *module.named_buffers(path, recurse=False)]
        for name, value in [*registered, *attributes(module, path)]:
            if isinstance(value, Tensor) and not nn.parameter.is_lazy(value):
                held.setdefault(value, name)
    return held


class Attributes:
    """Each module's attributes, such as its mode, a counter or a cache. They are put back after every `with`."""

    def __init__(self, modules: dict[str, nn.Module]) -> None:
        containers: list[Any] = [vars(module) for module in modules.values()]
        containers += [value for each in containers for value in each.values() if type(value) in CONTAINERS]
        self.saved = [(container, container.copy()) for container in containers]

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        for container, contents in self.saved:
            if isinstance(container, list):
                container[:] = contents
            elif container or contents:
                container.clear()
                container.update(contents)


@contextmanager
def values_replaced(tensors: list[Tensor], replace: Callable[[Tensor], Tensor]) -> Iterator[None]:
    """Inside it, each tensor holds other values. The originals are set aside, so nothing can write to them."""
    originals = [(tensor, tensor.data) for tensor in tensors if tensor.is_leaf and not tensor.is_inference()]
    try:
        for tensor, values in originals:
            tensor.data = replace(values)
        yield
    finally:
        for tensor, values in originals:
            tensor.data = values


def with_weights(module: nn.Module, run: Callable[[nn.Module], object]) -> nn.Module:
    """The module itself. But lazy layers get their weights in their first pass, so then a copy that has been run."""
    if not any(nn.parameter.is_lazy(each) for each in module.parameters()):
        return module
    try:
        with torch.random.fork_rng(), torch.no_grad():
            torch.manual_seed(0)
            other = copy.deepcopy(module).eval()
            run(other)
    except Exception as error:
        raise InputError("lazy_module") from error
    return other


@contextmanager
def borrowed(module: nn.Module) -> Iterator[None]:
    """The module in evaluation mode, on copies of its weights. The random state comes back too."""
    tensors = list(held_tensors(module))
    if (count := sum(each.numel() for each in tensors if isinstance(each, nn.Parameter))) > MOST_PARAMETERS:
        raise InputError("too_large_to_check", count=count, limit=MOST_PARAMETERS)
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # the module's own would repeat at every run
            torch.inference_mode(False),
            torch.random.fork_rng(),
            Attributes(all_modules(module)),
            values_replaced(tensors, torch.clone),
        ):
            module.eval()
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def seed_everything(seed: int) -> None:
    torch.manual_seed(seed)
    random.seed(seed)
    np.random.seed(seed)
