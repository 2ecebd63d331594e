"""Recognizes norms: PyTorch's own, and any division by the root of a mean square."""

from dataclasses import dataclass
from math import isclose, prod
from typing import Any, Literal

import torch
from torch import Tensor

from transformer.own_code.recording.graph import Node, before_reshapes, copy_of, factor_of, number_in
from transformer.own_code.recording.operations import SPREADS, argument
from transformer.own_code.recording.places import Locate, Place
from transformer.own_code.records import Norm

POWERS = {"sqrt": 0.5, "rsqrt": -0.5, "reciprocal": -1, "rdiv": -1, "square": 2}
L2 = (None, 2, "fro")  # the ways to ask `norm` for the ordinary length
Kind = Literal["layer", "batch", "rms"]


def measured(place: Place, kind: Kind, x: Tensor, axes: tuple[int, ...], eps: float, correction: int = 0) -> Norm:
    mean = x.mean(axes, keepdim=True)
    if kind == "rms":
        mean.zero_()
    count = prod(x.shape[axis] for axis in axes)
    variance = (x - mean).square_().sum(axes, keepdim=True) / (count - correction)
    return Norm(*place, kind, x, axes, mean, variance, eps, correction=correction)


def built_in_norm(node: Node, args: tuple[Any, ...], kwargs: dict[str, Any], place: Place) -> Norm:
    given = argument(args, kwargs, 0, "input")
    x = copy_of(given)
    if node.name == "batch_norm":
        # torch.batch_norm takes the weight and bias first, and torch.nn.functional.batch_norm takes them last.
        first = 3 if node.function is torch.batch_norm else 1
        axes, eps = (0, *range(2, x.dim())), node.argument(7, "eps", default=1e-5)
        if node.argument(5, "training"):
            return measured(place, "batch", x, axes, eps)
        mean, variance = (
            copy_of(argument(args, kwargs, first + index, name)).view(1, -1, *[1] * (x.dim() - 2))
            for index, name in enumerate(["running_mean", "running_var"])
        )
        return Norm(*place, "batch", x, axes, mean, variance, eps, running=True)
    shape = node.argument(1, "normalized_shape")
    axes = tuple(range(x.dim() - (1 if isinstance(shape, int) else len(shape)), x.dim()))
    if node.name == "layer_norm":
        return measured(place, "layer", x, axes, node.argument(4, "eps", default=1e-5))
    eps = node.argument(3, "eps")
    return measured(place, "rms", x, axes, torch.finfo(x.dtype).eps if eps is None else eps)


def power_of(node: Node) -> float | None:
    if node.name == "pow":
        return number_in(node.argument(1, "exponent"))
    if node.name == "mul" and len(node.parents) == 2 and node.parents[0] is node.parents[1]:
        return 2
    return POWERS.get(node.name)


@dataclass
class Divisor:
    """(factor × statistic) ** power, with ε added somewhere on the way."""

    statistic: Node
    power: float
    factor: float = 1
    eps: float = 0
    eps_under_root: bool = True


def divisor_in(node: Node, power: float) -> Divisor:
    """Walks back through roots and constants. `power` is 1 if the module divides by `node`, and −1 if it multiplies."""
    found, outer_factor = Divisor(before_reshapes(node), power), 1.0
    while True:
        step = found.statistic
        tensors = [parent for parent in step.parents if parent.number is None]
        numbers = [number for each in (*step.args, *step.kwargs.values()) if (number := number_in(each)) is not None]
        if (exponent := power_of(step)) and exponent != 2 and tensors:
            found.power *= exponent
        elif step.name in ("add", "clamp") and len(tensors) == 1 and numbers:
            found.eps, found.eps_under_root = numbers[0] * (step.name == "add"), abs(found.power) != 1
        elif factor_of(step) > 0 and step.name in ("mul", "div") and len(tensors) == 1 and numbers:
            outer_factor *= factor_of(step) ** found.power
        else:
            break
        found.statistic = before_reshapes(tensors[0])
    if found.statistic.name in ("std", "std_mean", "norm"):  # these take the root themselves
        found.power /= 2
    found.factor = outer_factor**2
    return found


def subtracted(node: Node) -> Node | None:
    """The step `x − mean` in the numerator of a norm, which may have been multiplied by γ."""
    node = before_reshapes(node)
    if node.name == "mul":
        node = before_reshapes(min(node.parents, key=lambda parent: parent.fixed or parent.number is not None))
    return node if node.name == "sub" and len(node.parents) == 2 else None


def mean_in(difference: Node | None) -> Node | None:
    """The reduction that `x − mean` subtracts: a mean, or a sum divided by the count."""
    if difference is None:
        return None
    mean = before_reshapes(difference.parents[1])
    if factor_of(mean) != 1:
        mean = before_reshapes(mean.parents[0])
    return mean if mean.name in ("mean", "sum", "var_mean", "std_mean") and mean.kept else None


def axes_of(reduction: Node) -> tuple[int, ...]:
    rank = len(reduction.parents[0].shape)
    axes = reduction.argument(2 if reduction.name == "norm" else 1, "dim", "axis")
    if axes is None or isinstance(axes, bool):
        return tuple(range(rank))
    return tuple(sorted(axis % rank for axis in ([axes] if isinstance(axes, int) else axes)))


def correction_of(spread: Node) -> float:
    if spread.kwargs.get("correction") is not None:
        return spread.kwargs["correction"]
    return next((each for each in (*spread.args[1:], spread.kwargs.get("unbiased")) if isinstance(each, bool)), 1)


def written_norm(node: Node, args: tuple[Any, ...], locate: Locate) -> Norm | None:
    """The norm that ends in the division or multiplication `node`, if there is one."""
    if len(node.parents) != 2 or len(args) != 2:
        return None
    for side, power in [(1, 1)] if node.name == "div" else [(1, -1), (0, -1)]:
        divisor, numerator = divisor_in(node.parents[side], power), node.parents[1 - side]
        if divisor.power != 0.5 or numerator.fixed or numerator.number is not None or not (place := locate()):
            continue
        difference = subtracted(numerator)
        if difference and difference.kept and node.parents[side].fixed:
            return stored_norm(difference, copy_of(args[side]) ** power, divisor, place)
        return computed_norm(mean_in(difference), divisor, place)
    return None


def stored_norm(difference: Node, root: Tensor, divisor: Divisor, place: Place) -> Norm:
    """A BatchNorm in evaluation, which uses the statistics that it stored in training."""
    x, mean = map(copy_of, difference.kept)
    variance = root**2 - divisor.eps if divisor.eps_under_root else (root - divisor.eps) ** 2
    mean, variance = (each[(None,) * (x.dim() - each.dim())] for each in (mean, variance))
    axes = tuple(axis for axis, size in enumerate(mean.shape) if size == 1)
    return Norm(*place, "batch", x, axes, mean, variance, divisor.eps, divisor.eps_under_root, running=True)


def computed_norm(mean: Node | None, divisor: Divisor, place: Place) -> Norm | None:
    spread = divisor.statistic
    if spread.name == "sub" and mean:  # mean(x²) − mean(x)²
        spread = before_reshapes(spread.parents[0])
    if spread.name in ("mean", "sum"):
        source = before_reshapes(spread.parents[0])
        if power_of(source) != 2:
            return None
    elif (spread.name in SPREADS and mean) or (spread.name == "norm" and spread.argument(1, "p", "ord") in L2):
        source = spread
    else:
        return None
    kept = (mean or source).kept
    if not kept or kept[0].shape != spread.parents[0].shape:
        return None
    x, axes = copy_of(kept[0]), axes_of(spread)
    count = prod(x.shape[axis] for axis in axes)
    divided_by = count - correction_of(spread) if spread.name in SPREADS else count if spread.name == "mean" else 1
    correction = count - divided_by / divisor.factor
    if round(correction) not in (0, 1) or not isclose(correction, round(correction), abs_tol=0.01):
        return None  # a division by the length of a vector, for example
    is_per_feature = axes == (1,) and x.dim() == 3 and len(x) == 1  # all the batch's tokens, packed into one row
    kind: Kind = "rms" if mean is None else "batch" if (0 in axes and x.dim() > 1) or is_per_feature else "layer"
    norm = measured(place, kind, x, axes, divisor.eps, round(correction))
    if mean and axes_of(mean) != axes:
        norm.mean = x.mean(axes_of(mean), keepdim=True)
    norm.eps_under_root = divisor.eps_under_root
    return norm
