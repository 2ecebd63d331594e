"""Calls a student's function, and turns whatever goes wrong into a message."""

import linecache
import traceback
import warnings
from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor

from transformer.errors import InputError

TOLERANCE = 1e-3  # what three decimals show

Function = Callable[..., Any]


class Unfinished(InputError):
    """The function, or one that it calls, is still to be written."""


def call(name: str, function: Function, arguments: Iterable[Any]) -> Tensor:
    """The function gets copies, so it may work in place."""
    try:
        result = function(*deepcopy(tuple(arguments)))
    except NotImplementedError as error:
        raise _unfinished(name, function, error) from error
    except Exception as error:
        raise _failure(name, function, error) from error
    if result is None or result is ...:
        raise Unfinished("write_no_return", name=name)
    if isinstance(result, np.ndarray) and result.dtype.kind in "bif":
        result = torch.from_numpy(result.copy())
    if not isinstance(result, Tensor):
        raise InputError("write_not_a_tensor", name=name, given=type(result).__name__)
    return result.detach().cpu()


def outcome(name: str, function: Function, arguments: Iterable[Any]) -> Tensor | str:
    """The result or the exception's words, to compare with another function's."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return call(name, function, arguments)
        except InputError as error:
            return str(error.__cause__ or error)


def differing(given: Tensor, right: Tensor) -> Tensor:
    return ~torch.isclose(given.double(), right.double(), rtol=0, atol=TOLERANCE, equal_nan=True)


def _unfinished(name: str, function: Function, error: NotImplementedError) -> InputError:
    """PyTorch raises the same error for a type that an operation does not support."""
    if error.args and "not implemented for" in str(error):
        return _failure(name, function, error)
    inner = traceback.extract_tb(error.__traceback__)[-1].name
    if inner == getattr(function, "__name__", inner):
        return Unfinished("write_unfinished", name=name)
    return Unfinished("write_calls_unfinished", name=name, inner=inner)


def _failure(name: str, function: Function, error: Exception) -> InputError:
    """Quotes the last line that ran of the student's own code."""
    own = getattr(function, "__globals__", None)
    lines = [
        linecache.getline(frame.f_code.co_filename, number).strip()
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is own
    ]
    reason = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
    if lines and lines[-1]:
        return InputError("write_failed_at", name=name, line=lines[-1].replace("`", "'"), reason=reason)
    return InputError("write_failed", name=name, reason=reason)
