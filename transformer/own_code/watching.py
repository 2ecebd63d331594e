"""`watch`: record the attention and the norms of any module, without changing it."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn

from transformer.errors import InputError
from transformer.own_code.recording.places import all_modules
from transformer.own_code.recording.watcher import Watcher
from transformer.own_code.records import Seen


@contextmanager
def watch(module: nn.Module) -> Iterator[Seen]:
    """Records every pass of `module`, or of a part of it, that this thread runs inside the `with` block."""
    require_module(module, "watch")
    watcher = Watcher(all_modules(module))
    with watcher:
        yield watcher.seen


def require_module(module: object, function: str) -> None:
    if not isinstance(module, nn.Module):
        given = f"class {module.__name__}" if isinstance(module, type) else type(module).__name__
        raise InputError("not_a_module", function=function, given=given)
    if isinstance(module, torch.jit.ScriptModule):
        raise InputError("compiled_module")
