"""What each function is tried on: first numbers that fit a pencil, then inputs that show what those hide."""

from typing import Any, NamedTuple

import torch
from torch import Tensor


class Case(NamedTuple):
    name: str  # its title is the string "write.case_NAME"
    arguments: dict[str, Any]
    counted: Tensor | None = None  # the cells of the result that matter, if not all do


def table(*rows: list[float]) -> Tensor:
    return torch.tensor(rows, dtype=torch.float32)


def mixed(*shape: int, seed: int = 0) -> Tensor:
    """Small whole numbers, the same each time."""
    return torch.randint(-2, 3, shape, generator=torch.Generator().manual_seed(seed)).float()


def counting(*shape: int) -> Tensor:
    """1, 2, 3, …: each number tells where it came from."""
    return torch.arange(1.0, torch.Size(shape).numel() + 1).view(shape)


def allowed(*shape: int) -> Tensor:
    return torch.ones(shape, dtype=torch.bool)


def _attention(name: str, q: Tensor, k: Tensor, v: Tensor, mask: Tensor) -> Case:
    return Case(name, {"q": q, "k": k, "v": v, "mask": mask})


def _layer_norm(name: str, x: Tensor, rescaled: bool = False) -> Case:
    features = x.shape[-1]
    gamma = counting(features) + 1 if rescaled else torch.ones(features)
    beta = counting(features) * 10 if rescaled else torch.zeros(features)
    return Case(name, {"x": x, "gamma": gamma, "beta": beta})


def _batch_norm(
    name: str, x: Tensor, rescaled: bool = False, real: Tensor | None = None, running: Tensor | None = None
) -> Case:
    real = allowed(*x.shape[:-1]) if real is None else real
    kept = None if running is None else tuple(running)
    arguments = {"x": x, "real": real} | _layer_norm(name, x, rescaled).arguments | {"running": kept}
    return Case(name, arguments, counted=real[..., None])


_Q, _K, _V = table([1, 0, 1, 0], [0, 2, 0, 0]), table([2, 0, 2, 0], [0, 1, 2, 0]), table([10, 0, 1, 2], [0, 10, 3, 2])
_HEADS = mixed(3, 2, 4, 3, 5)
_TABLE = table([1, 4], [3, 10])
_SENTENCES = torch.stack(
    [table([1, 4, 2, 0], [3, 10, 0, 1], [2, 0, 7, 5]), table([6, 2, 1, 3], [8, 4, 5, 0], [0, 1, 9, 2])]
)

CASES: dict[str, list[Case]] = {
    "softmax": [
        Case("pencil", {"x": table([1, 2, 3], [0, 0, 0])}),
        Case("more_axes", {"x": mixed(2, 3, 4)}),
        Case("large_scores", {"x": table([1000, 1001, 1002], [1, 2, 3])}),
        Case("hidden_score", {"x": table([2, -torch.inf, 0], [1, 1, -torch.inf])}),
    ],
    "causal_mask": [Case("pencil", {"length": 3}), Case("other_size", {"length": 5}), Case("one_token", {"length": 1})],
    "attention": [
        _attention("pencil", _Q, _K, _V, allowed(2, 2)),
        _attention("masked", _Q, _K, _V, allowed(2, 2).tril()),
        _attention("more_keys", mixed(2, 5), mixed(3, 5, seed=1), mixed(3, 5, seed=2), allowed(2, 3)),
        _attention("batch_and_heads", _HEADS[0], _HEADS[1], _HEADS[2], allowed(3, 3).tril()),
    ],
    "split_heads": [
        Case("pencil", {"x": counting(1, 3, 4), "heads": 2}),
        Case("other_size", {"x": counting(2, 5, 12), "heads": 3}),
    ],
    "join_heads": [
        Case("pencil", {"x": counting(1, 2, 3, 2)}),
        Case("other_size", {"x": counting(2, 3, 5, 4)}),
    ],
    "position_code": [
        Case("pencil", {"length": 3, "d_model": 4}),
        Case("other_size", {"length": 7, "d_model": 6}),
        Case("one_token", {"length": 1, "d_model": 8}),
    ],
    "layer_norm": [
        _layer_norm("pencil", _TABLE),
        _layer_norm("rescaled", table([1, 0, 0, 0], [2, 4, 4, 6]), rescaled=True),
        _layer_norm("sentences", _SENTENCES),
        _layer_norm("small_variance", table([0.001, 0.003], [5, 5])),
    ],
    "batch_norm": [
        _batch_norm("pencil", _TABLE),
        _batch_norm("rescaled", table([1, 2], [0, 4], [0, 4], [0, 6]), rescaled=True),
        _batch_norm("sentences", _SENTENCES),
        _batch_norm("padding", _SENTENCES, real=table([1, 1, 1], [1, 0, 0]).bool()),
        _batch_norm("small_variance", table([0.001, 5], [0.003, 5])),
        _batch_norm("inference", _TABLE, rescaled=True, running=table([2, 1], [4, 9])),
    ],
}
