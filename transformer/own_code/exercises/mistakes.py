"""Known mistakes, each as the wrong code itself. A function that gives the same result is told the mistake's name.

The explanation of each is the string "write_mistakes.NAME".
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from transformer.model.positions import BASE, sinusoids
from transformer.own_code.exercises import reference

EPS = 1e-5


def _shares(x: Tensor) -> Tensor:
    return x / x.sum(-1, keepdim=True)


def _lower(length: int, diagonal: int = 0) -> Tensor:
    return torch.ones(length, length, dtype=torch.bool).tril(diagonal)


def _attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor,
    divisor: Callable[[Tensor], float] = lambda k: k.shape[-1] ** 0.5,
    hide: Callable[[Tensor, Tensor], Tensor] = lambda scores, mask: scores.masked_fill(~mask, -torch.inf),
    weigh: Callable[[Tensor], Tensor] = lambda scores: scores.softmax(-1),
) -> Tensor:
    return weigh(hide(q @ k.mT / divisor(k), mask)) @ v


def _weights(q: Tensor, k: Tensor, mask: Tensor) -> Tensor:
    return _attention(q, k, torch.eye(k.shape[-2]), mask)


def _positions(length: int, d_model: int, exponent: Callable[[Tensor], Tensor]) -> Tensor:
    feature = torch.arange(d_model)
    angle = torch.arange(length)[:, None] / BASE ** (exponent(feature) / d_model)
    return torch.where(feature % 2 == 0, angle.sin(), angle.cos())


def _norm(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    over: Callable[[Tensor], tuple[int, ...]],
    correction: int = 0,
    divisor: Callable[[Tensor], Tensor] = lambda variance: (variance + EPS).sqrt(),
    keepdim: bool = True,
) -> Tensor:
    mean, variance = x.mean(over(x), keepdim), x.var(over(x), correction=correction, keepdim=keepdim)
    return gamma * (x - mean) / divisor(variance) + beta


def _features(x: Tensor) -> tuple[int, ...]:
    return (-1,)


def _tokens(x: Tensor) -> tuple[int, ...]:
    return tuple(range(x.dim() - 1))


def _layer_norm(over: Callable[[Tensor], tuple[int, ...]] = _features, **wrong: Any) -> Callable[..., Tensor]:
    return partial(_norm, over=over, **wrong)


def _batch_norm(over: Callable[[Tensor], tuple[int, ...]] = _tokens, **wrong: Any) -> Callable[..., Tensor]:
    return lambda x, real, gamma, beta, running: _norm(x, gamma, beta, over, **wrong)


def _of_both_norms(norm: Callable[..., Callable[..., Tensor]]) -> dict[str, Callable[..., Tensor]]:
    return {
        "sample_variance": norm(correction=1),
        "no_root": norm(divisor=lambda variance: variance + EPS),
        "eps_outside": norm(divisor=lambda variance: variance.sqrt() + EPS),
        "no_eps": norm(divisor=torch.sqrt),
        "all_cells": norm(over=lambda x: tuple(range(x.dim()))),
    }


MISTAKES: dict[str, dict[str, Callable[..., Tensor]]] = {
    "softmax": {
        "down_columns": lambda x: x.softmax(0),
        "second_axis": lambda x: x.softmax(1),
        "whole_table": lambda x: x.flatten().softmax(0).view_as(x),
        "no_exp": _shares,
        "no_division": torch.exp,
        "no_keepdim": lambda x: x.exp() / x.exp().sum(-1),
        "max_is_a_pair": lambda x: x - x.max(-1, keepdim=True),
        "overflow": lambda x: _shares(x.exp()),
        "one_maximum": lambda x: _shares((x - x.max()).exp()),
    },
    "causal_mask": {
        "true_hides": lambda length: ~_lower(length),
        "upper_triangle": lambda length: _lower(length).T,
        "no_diagonal": lambda length: _lower(length, -1),
        "one_ahead": lambda length: _lower(length, 1),
        "additive_mask": lambda length: _lower(length).float().log(),
    },
    "attention": {
        "unscaled": partial(_attention, divisor=lambda k: 1),
        "divides_by_d": partial(_attention, divisor=lambda k: k.shape[-1]),
        "root_of_length": partial(_attention, divisor=lambda k: k.shape[-2] ** 0.5),
        "root_of_second_axis": partial(_attention, divisor=lambda k: k.shape[1] ** 0.5),
        "scaled_late": lambda q, k, v, mask: _attention(q, k, v, mask, divisor=lambda k: 1) / k.shape[-1] ** 0.5,
        "over_queries": partial(_attention, weigh=lambda scores: scores.softmax(-2)),
        "no_softmax": partial(_attention, weigh=lambda scores: scores),
        "swapped": lambda q, k, v, mask: _attention(k, q, v, mask),
        "blends_keys": lambda q, k, v, mask: _attention(q, k, k, mask),
        "only_weights": lambda q, k, v, mask: _weights(q, k, mask),
        "no_transpose": lambda q, k, v, mask: q @ k,
        "full_transpose": lambda q, k, v, mask: _attention(q, k.permute(*reversed(range(k.dim()))).mT, v, mask),
        "mask_unused": partial(_attention, hide=lambda scores, mask: scores),
        "mask_multiplied": partial(_attention, hide=torch.mul),
        "mask_added": partial(_attention, hide=torch.add),
        "mask_inverted": lambda q, k, v, mask: _attention(q, k, v, ~mask),
        "mask_inverted_finite": partial(_attention, hide=lambda scores, mask: scores.masked_fill(mask, -1e9)),
        "mask_late": lambda q, k, v, mask: (_weights(q, k, mask | True) * mask) @ v,
    },
    "split_heads": {
        "bare_split": lambda x, heads: x.reshape(len(x), heads, x.shape[1], -1),
        "heads_not_moved": lambda x, heads: x.unflatten(-1, (heads, -1)),
        "interleaved_split": lambda x, heads: x.unflatten(-1, (-1, heads)).permute(0, 3, 1, 2),
    },
    "join_heads": {
        "bare_join": lambda x: x.reshape(len(x), x.shape[2], -1),
        "interleaved_join": lambda x: x.permute(0, 2, 3, 1).flatten(2),
        "view_after_transpose": lambda x: x.transpose(1, 2).view(len(x), x.shape[2], -1),
        "heads_not_joined": lambda x: x.transpose(1, 2),
    },
    "position_code": {
        "halves": lambda length, d: sinusoids(length, d).unflatten(1, (-1, 2)).mT.flatten(1),
        "cosine_first": lambda length, d: sinusoids(length, d).unflatten(1, (-1, 2)).flip(2).flatten(1),
        "counts_from_one": lambda length, d: sinusoids(length + 1, d)[1:],
        "own_exponent": partial(_positions, exponent=lambda feature: feature),
        "doubled_own_exponent": partial(_positions, exponent=lambda feature: 2 * feature),
        "doubled_exponent": partial(_positions, exponent=lambda feature: 4 * (feature // 2)),
        "halved_exponent": partial(_positions, exponent=lambda feature: feature // 2),
        "multiplied_angle": lambda length, d: sinusoids(length, d, 1 / BASE),
        "base_1000": lambda length, d: sinusoids(length, d, 1000),
    },
    "layer_norm": {
        **_of_both_norms(_layer_norm),
        "no_keepdim": _layer_norm(keepdim=False),
        "is_batch_norm": _layer_norm(over=_tokens),
        "second_axis": _layer_norm(over=lambda x: (1,)),
        "whole_sentence": _layer_norm(over=lambda x: tuple(range(1, x.dim()))),
        "no_gamma_beta": lambda x, gamma, beta: _layer_norm()(x, 1, 0),
    },
    "batch_norm": {
        **_of_both_norms(_batch_norm),
        "is_layer_norm": _batch_norm(over=_features),
        "each_position": _batch_norm(over=lambda x: (0,)),
        "each_sentence": _batch_norm(over=lambda x: (-2,)),
        "counts_padding": lambda x, real, gamma, beta, running: (
            reference.batch_norm(x, real | True, gamma, beta, running).value
        ),
        "ignores_running": lambda x, real, gamma, beta, running: reference.batch_norm(x, real, gamma, beta, None).value,
        "no_gamma_beta": lambda x, real, gamma, beta, running: _norm(x, gamma**0, beta * 0, _tokens),
        "only_real_tokens": lambda x, real, gamma, beta, running: _norm(x[real], gamma, beta, _tokens),
    },
}
