"""How far the output moved, for each sentence and token.

Sizes alone may allow several layouts, as when the batch and the length are equal. We list them all, and an
experiment reports a fault only if it shows in every one.
"""

from itertools import permutations

import torch
from torch import Tensor

from transformer.own_code.checks.trial import Trial
from transformer.own_code.findings import CannotCheck

ROUTING = {"topk", "nonzero", "index_add", "grouped_mm", "sort", "argsort"}


def output_of(trial: Trial) -> Tensor:
    if trial.output is None:
        raise CannotCheck("no_output")
    return trial.output.cpu()


def distance(before: Tensor, after: Tensor) -> Tensor:
    """Cell by cell. A cell that is not finite in one of the runs tells us nothing."""
    if before.shape != after.shape:
        raise CannotCheck("shape_changes")
    return (after - before).abs().nan_to_num(0, 0, 0)


def size_of(values: Tensor) -> float:
    """The root mean square, without cells that were filled in to be hidden."""
    ordinary = values[values.abs() < 1e8].double()
    return float(ordinary.square().mean().sqrt()) if len(ordinary) else 0.0


def has_routing(first: Trial) -> bool:
    return any(step.name in ROUTING for step in first.steps)


def rounding(first: Trial, values: Tensor) -> float:
    """How far rounding alone may move a value. Experts get batches of other sizes, and so round differently."""
    return max(1e-3 if has_routing(first) else 2e-5, 8 * torch.finfo(values.dtype).eps) * size_of(values)


def with_length(output: Tensor, batch: int, length: int, least_features: int) -> list[Tensor]:
    if output.numel() < batch * length * least_features:
        return []
    pairs = permutations(range(output.dim()), 2)
    found = [output.movedim(axes, (0, 1)) for axes in pairs if [output.shape[axis] for axis in axes] == [batch, length]]
    if output.dim() <= 2 and len(output) == batch * length:  # flattened, in either order
        found += [output.reshape(batch, length, -1), output.reshape(length, batch, -1).transpose(0, 1)]
    return [each.reshape(batch, length, -1) for each in found]


def vectors_by_token(output: Tensor, batch: int, length: int, least_features: int = 1) -> list[Tensor]:
    """Every way to read the output as [batch, token, feature]. The module may have added or dropped one token."""
    if found := with_length(output, batch, length, least_features):
        return found
    for longer in with_length(output, batch, length + 1, 2):
        found += [longer[:, 1:], longer[:, :-1]]
    for shorter in with_length(output, batch, length - 1, 2) if length > 2 else []:
        unknown = torch.full_like(shorter[:, :1], torch.nan)
        found += [torch.cat([shorter, unknown], dim=1), torch.cat([unknown, shorter], dim=1)]
    return found


def by_token(moved: Tensor, batch: int, length: int, least_features: int = 1) -> list[Tensor]:
    """Every way to read the distances as [batch, token], each the largest among that token's features."""
    return [each.amax(-1).nan_to_num() for each in vectors_by_token(moved, batch, length, least_features)]


def by_sentence(moved: Tensor, batch: int, lengths: list[int]) -> list[Tensor]:
    """Every way to read the output as [batch]."""
    found = [
        moved.movedim(axis, 0).reshape(batch, -1).amax(1) for axis, size in enumerate(moved.shape) if size == batch
    ]
    return found + [each.amax(1) for length in lengths for each in by_token(moved, batch, length)]


def is_pooled(output: Tensor, batch: int) -> bool:
    """Whether there is one vector or one number for each sentence."""
    return output.numel() in (batch, batch * output.shape[-1]) and (batch == 1 or batch in output.shape[:2])


def blended(trial: Trial, indices: list[int]) -> Tensor:
    """[batch, token, feature]: what these attentions gave each token. It stands in for an output without tokens."""
    chosen = [trial.seen.attention[index] for index in indices]
    return torch.cat([(each.weights @ each.v).transpose(1, 2).flatten(2) for each in chosen], dim=2)
