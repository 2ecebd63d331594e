"""Where each number of a tensor came from. We send numbered cells through the module's own reshapes, and look."""

from collections.abc import Callable
from math import prod

import torch
from torch import Tensor

from transformer.own_code.recording.graph import LONGEST_TRAIL, Node, factor_of, swapped
from transformer.own_code.recording.operations import CELLWISE, CONVOLUTIONS, LINEARS, MOVES, RESHAPES
from transformer.own_code.recording.products import product_of

PER_TOKEN = 2**24  # a cell's number is token × PER_TOKEN + feature


def counted(shape: torch.Size) -> Tensor:
    return torch.arange(shape.numel(), device="cpu").view(shape)


def moved(node: Node, cells_of: Callable[[Node], Tensor]) -> Tensor:
    """Repeats the step of `node` on the numbered cells of its parents."""
    if node.name in RESHAPES:
        return cells_of(node.parents[0]).reshape(node.shape)
    if node.name in ("expand", "expand_as", "view_as_real"):
        cells = cells_of(node.parents[0])
        return (cells[..., None] if node.name == "view_as_real" else cells).expand(node.shape)
    if node.name == "view_as_complex":
        return cells_of(node.parents[0])[..., 0]
    args = swapped(node.args, Node, lambda parent: cells_of(parent)[...])
    kwargs = {key: swapped(value, Node, cells_of) for key, value in node.kwargs.items()}
    result = node.function(*args, **kwargs)
    return result if isinstance(result, Tensor) else result[node.part]


def can_repeat(node: Node) -> bool:
    """A step that picks cells by a tensor of indices cannot be repeated: the graph has not kept the indices."""
    if node.name not in MOVES or not all(parent.has_fractions for parent in node.parents):
        return False
    return node.name not in RESHAPES or node.shape.numel() == node.parents[0].shape.numel()


def along(steps: list[Node], cells: Tensor) -> Tensor:
    """Numbered cells of the first step of a trail, as they lie after the last."""
    for step in steps[1:]:
        cells = moved(step, dict.fromkeys(step.parents, cells).__getitem__) if can_repeat(step) else cells
        cells = cells.reshape(step.shape)
    return cells


def main_operand(node: Node) -> Node | None:
    """The tensor that a cell-by-cell step works on: in `q * cos`, it is q."""
    if node.name not in CELLWISE or node.name == "setitem":
        return None
    alike = [parent for parent in node.parents if parent.has_fractions and parent.shape == node.shape]
    return min(alike, key=lambda parent: parent.fixed, default=None)


def feature_axes(node: Node) -> list[int] | None:
    """The axes that a projection's weights made. None if the step is no projection."""
    if node.name in LINEARS:
        return [len(node.shape) - 1]
    if node.name in CONVOLUTIONS:
        return [1]
    product = product_of(node)
    if not product or product.operands[0].fixed == product.operands[1].fixed:
        return None
    data = int(product.operands[0].fixed)
    sizes = dict(zip(product.labels[data], product.operands[data].shape, strict=True))
    return [axis for axis, label in enumerate(product.result) if sizes.get(label) != node.shape[axis]]


def scale_before(node: Node) -> float:
    """What q or k was multiplied by, between its projection and the product."""
    factors: list[float] = []
    for _ in range(LONGEST_TRAIL):
        if feature_axes(node) is not None:
            return prod(factors)
        factors.append(factor_of(node))
        earlier = node.parents[0] if node.name in MOVES else main_operand(node)
        if earlier is None:
            break
        node = earlier
    return factors[0] if node.name not in ("", "layer_norm", "rms_norm") else prod(factors)


class Origins:
    """Numbers each cell by the token and the feature that it was when a projection made it."""

    def __init__(self, head_width: int = 0, given: dict[Node, Tensor] | None = None) -> None:
        self.head_width = head_width
        self.cells = dict(given or {})
        self.first_token: dict[Node, int] = {}
        self.tokens = self.features = 0
        self.is_sure = True  # whether we know which axes hold features, in every tensor that the cells came from

    def __call__(self, node: Node, depth: int = 0) -> Tensor:
        if node not in self.cells:
            earlier = node.parents[0] if self.works_inside_heads(node) else main_operand(node)
            if depth < LONGEST_TRAIL and can_repeat(node):
                self.cells[node] = moved(node, lambda parent: self(parent, depth + 1))
            elif depth < LONGEST_TRAIL and earlier:
                self.cells[node] = self(earlier, depth + 1)
            else:
                self.cells[node] = self.numbered(node)
        return self.cells[node]

    def works_inside_heads(self, node: Node) -> bool:
        """A small linear layer or a norm, applied after the heads were split."""
        is_per_head = len(node.shape) == 4 and node.shape[-1] == self.head_width
        return node.name in ("linear", "layer_norm", "rms_norm") and is_per_head and node.parents[0].shape == node.shape

    def numbered(self, node: Node) -> Tensor:
        axes, source = feature_axes(node), node
        if axes is None:
            self.is_sure &= len(node.shape) == 3 and node.name in ("", "embedding", "layer_norm", "rms_norm")
            axes = [len(node.shape) - 1]
        else:  # projections of one tensor, such as one for each head, have the same tokens
            source = next((parent for parent in node.parents if not parent.fixed), node)
        self.is_sure &= not node.fixed  # learned vectors may be cut up in any way
        tokens = counted(torch.Size(1 if axis in axes else size for axis, size in enumerate(node.shape)))
        features = counted(torch.Size(size if axis in axes else 1 for axis, size in enumerate(node.shape)))
        first_token, first_feature = self.first_token.setdefault(source, self.tokens), self.features
        self.tokens += tokens.numel()
        self.features += features.numel()
        return (first_token + tokens) * PER_TOKEN + (first_feature + features)
