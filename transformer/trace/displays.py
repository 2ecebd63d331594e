"""The one call upward. Views sit above traces, so one is loaded only when a result is asked to show itself."""

from importlib import import_module
from types import ModuleType


def display(view: str) -> ModuleType:
    return import_module(f"transformer.export.{view}")
