"""Reads attention weights as libraries return them, into one tensor of [layer, head, query, key]."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from transformer.errors import InputError

SUM_TOLERANCE = 0.02  # bfloat16 keeps about two digits


def as_layers(weights: Any, sentence: int | None) -> Tensor:
    """`sentence` says that there is a batch axis, and picks from it."""
    if _is_missing(weights):
        raise InputError("attention_missing")
    try:
        found = _joined_steps(weights) if is_from_generate(weights) else _tensor(weights)
    except InputError:
        raise
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError("attention_not_numbers", reason=error) from error
    if not 2 <= found.ndim <= 5 or not found.numel():
        raise InputError("attention_shape", shape=list(found.shape))
    if found.ndim == 5 or (found.ndim > 2 and sentence is not None):
        axis = int(found.ndim == 5 or (found.ndim == 4 and _is_list_of_arrays(weights)))
        if sentence is None and found.shape[axis] > 1:
            raise InputError("attention_batch", shape=list(found.shape), count=found.shape[axis])
        found = found.select(axis, picked_sentence(sentence or 0, found.shape[axis]))
        if axis and found.ndim == 3:  # each layer had one map, such as a mean of its heads
            found = found[:, None]
    return found[(None,) * (4 - found.ndim)]


def picked_sentence(sentence: object, count: int) -> int:
    if not isinstance(sentence, int | np.integer) or not -count <= sentence < count:
        raise InputError("attention_sentence", value=repr(sentence), last=count - 1)
    return int(sentence)


def may_be_a_batch(weights: Any) -> bool:
    """One array of four axes does not say whether its first holds layers or sentences."""
    return isinstance(weights, Tensor | np.ndarray) and weights.ndim == 4 and len(weights) > 1


def is_from_generate(weights: Any) -> bool:
    """A step for each new token, each with an array of [batch, head, query, key] for each layer."""
    return _is_list(weights) and _is_list_of_arrays(weights[0]) and weights[0][0].ndim == 4


def require_weights(layers: Tensor, queries: Sequence[str]) -> None:
    empty_rows = layers.isnan().all(dim=-1)
    if empty_rows.any():  # NaN spreads to later layers, so the first one has the cause
        layer, head, query = empty_rows.nonzero()[0].tolist()
        is_masked = empty_rows[layer, :, query].all() and not empty_rows[layer].all()
        cause = "attention_masked_row" if is_masked else "attention_overflow"
        raise InputError(cause, layer=layer, head=head, position=query, token=queries[query])
    if (layers < 0).any():
        raise InputError("attention_values")
    if not layers.isfinite().all():
        layer, head, query, _ = (~layers.isfinite()).nonzero()[0].tolist()
        raise InputError("attention_overflow", layer=layer, head=head, position=query, token=queries[query])


def is_transposed(layers: Tensor) -> bool:
    rows, columns = (bool(((layers.sum(dim=axis) - 1).abs() <= SUM_TOLERANCE).all()) for axis in (-1, -2))
    return columns and not rows


def _joined_steps(steps: Sequence[Sequence[Any]]) -> Tensor:
    if (count := len(steps[0][0])) > 1:  # beams change places from step to step, and look like any batch
        raise InputError("attention_beams", count=count)
    layers = [_joined_rows([_tensor(step) for step in layer]) for layer in zip(*steps, strict=True)]
    return torch.stack(layers)


def _joined_rows(steps: list[Tensor]) -> Tensor:
    """One layer's map. With a cache, the first step has the prompt's rows, and each later step has one more."""
    first, last = steps[0], steps[-1]
    prompt = first.shape[-2]
    if last.shape[-2] > prompt:  # with no cache, each step has all rows so far
        return last
    if first[..., -1, prompt:].any() or last.shape[-1] == 1:  # cross-attention: every step has the same keys
        return torch.cat(steps, dim=-2)
    count, rows = prompt + len(steps) - 1, []
    for seen, step in enumerate(steps, prompt):
        dropped = max(seen - step.shape[-1], 0)  # by a sliding window
        rows.append(pad(step, (dropped, count - dropped - step.shape[-1])))  # this also cuts a static cache's spares
    return torch.cat(rows, dim=-2)


def _is_missing(weights: Any) -> bool:
    return weights is None or (isinstance(weights, list | tuple) and (not weights or any(map(_is_missing, weights))))


def _is_list(weights: Any) -> bool:
    return isinstance(weights, list | tuple) and len(weights) > 0


def _is_list_of_arrays(weights: Any) -> bool:
    return _is_list(weights) and isinstance(weights[0], Tensor | np.ndarray)


def _tensor(weights: Any) -> Tensor:
    if isinstance(weights, Tensor):
        return weights.detach().to("cpu", torch.float32, copy=True)
    if _is_list(weights) and not np.isscalar(weights[0]):
        return torch.stack([_tensor(each) for each in weights])
    return torch.from_numpy(np.array(weights, dtype=np.float32))
