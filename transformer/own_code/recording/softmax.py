"""Recognizes a softmax of a product: PyTorch's own, or one written as exp / sum."""

from dataclasses import dataclass

from torch import Tensor

from transformer.own_code.recording.graph import Node, before_reshapes, copy_of, number_in, trail
from transformer.own_code.recording.operations import PRODUCTS
from transformer.own_code.recording.places import Locate, Place


@dataclass
class Softmax:
    steps: list[Node]  # from the product to the scores
    axis: int
    scores: Tensor
    weights: Tensor
    place: Place


def from_product(scores: Node) -> list[Node]:
    return trail(scores, lambda node: node.name in PRODUCTS and bool(node.kept))


def built_in_softmax(node: Node, scores: Tensor, weights: Tensor, locate: Locate) -> Softmax | None:
    if not (steps := from_product(node.parents[0])) or not (place := locate()):
        return None
    axis = node.argument(1, "dim", "axis")
    if axis is None:  # PyTorch's old guess, which is never the last axis of a batch
        axis = 0 if scores.dim() == 3 else 1
    return Softmax(steps, axis, copy_of(scores), copy_of(weights), place)


def exp_and_sum(node: Node) -> tuple[Node, Node] | None:
    if node.name != "div" or len(node.parents) != 2:
        return None
    above, below = map(before_reshapes, node.parents)
    if below.name == "add" and number_in(below.argument(1, "other")) is not None:  # a small ε
        below = before_reshapes(below.parents[0])
    is_softmax = above.name == "exp" and below.name == "sum" and before_reshapes(below.parents[0]).name == "exp"
    return (above, below) if is_softmax else None


def written_softmax(node: Node, weights: Tensor, locate: Locate) -> Softmax | None:
    found = exp_and_sum(node)
    if found is None:
        return None
    exp, total = found
    scores, values = exp.parents[0], exp.kept
    if scores.name == "sub" and (largest := before_reshapes(scores.parents[-1])).name in ("max", "amax"):
        scores, values = largest.parents[0], largest.kept
    steps, axis = from_product(scores), total.argument(1, "dim", "axis")
    if not steps or not values or not isinstance(axis, int) or values[0].shape != weights.shape:
        return None
    place = locate()
    return Softmax(steps, axis, copy_of(values[0]), copy_of(weights), place) if place else None
