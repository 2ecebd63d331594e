"""Glass Transformer. These names are the public interface; see docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from transformer.errors import InputError

if TYPE_CHECKING:
    from transformer.checkpoints.loading import load
    from transformer.embed.show import show
    from transformer.embed.visitor import current
    from transformer.export.own_attention import show_attention
    from transformer.own_code.checking import check
    from transformer.own_code.exercises.workbook import Exercises
    from transformer.own_code.watching import watch
    from transformer.running.model import Model
    from transformer.trace.trace import Trace, load_trace

__all__ = [
    "Exercises",
    "InputError",
    "Model",
    "Trace",
    "check",
    "current",
    "load",
    "load_trace",
    "show",
    "show_attention",
    "watch",
]

# Importing torch takes seconds, so it waits until a name that needs it is used.
_HOMES = {
    "Exercises": "own_code.exercises.workbook",
    "load": "checkpoints.loading",
    "show": "embed.show",
    "current": "embed.visitor",
    "Model": "running.model",
    "Trace": "trace.trace",
    "load_trace": "trace.trace",
    "show_attention": "export.own_attention",
    "check": "own_code.checking",
    "watch": "own_code.watching",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
