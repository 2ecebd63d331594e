"""Which operation made each tensor, and from which others. The graph holds shapes, and only a few values."""

import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn

from transformer.own_code.recording.operations import CELLWISE, COPIES, MOVES, RESHAPES, argument
from transformer.own_code.recording.places import Place

LONGEST_TRAIL = 40


@dataclass(eq=False, slots=True, repr=False)
class Node:
    """One tensor, as it was after one operation. An operation in place makes a new node for the same tensor."""

    name: str  # "" for a tensor that was there before: an input or a weight
    shape: torch.Size
    dtype: torch.dtype
    fixed: bool  # made of weights alone, so the same for every input
    number: float | None = None  # the value of a lone constant, such as √d kept in a tensor
    function: Any = None
    args: tuple[Any, ...] = ()  # with a node in place of each tensor
    kwargs: dict[str, Any] = field(default_factory=dict)
    parents: tuple["Node", ...] = ()
    part: int | None = None  # which result it is, if the operation gave several
    kept: tuple[Tensor, ...] = ()  # copies of the operands, if attention or a norm may need them
    place: Place | None = None

    def argument(self, position: int, *names: str, default: Any = None) -> Any:
        return argument(self.args, self.kwargs, position, *names, default=default)

    @property
    def has_fractions(self) -> bool:
        return self.dtype.is_floating_point or self.dtype.is_complex


class Graph:
    def __init__(self, module: nn.Module) -> None:
        self.buffers = {id(buffer) for buffer in module.buffers()}
        self.latest: dict[int, tuple[weakref.ref[Tensor], Node]] = {}

    def node(self, tensor: Tensor) -> Node:
        known = self.latest.get(id(tensor))
        if known and known[0]() is tensor:
            return known[1]
        if nn.parameter.is_lazy(tensor):  # it has no shape yet
            return Node("", torch.Size(), tensor.dtype, fixed=True)
        fixed = isinstance(tensor, nn.Parameter) or id(tensor) in self.buffers
        return self.remember(tensor, Node("", tensor.shape, tensor.dtype, fixed, lone_number(tensor)))

    def remember(self, tensor: Tensor, node: Node) -> Node:
        self.latest[id(tensor)] = weakref.ref(tensor), node
        return node

    def add(
        self, name: str, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any], results: list[Tensor]
    ) -> list[Node]:
        """Adds a node for each result of one call."""
        found: list[Node] = []

        def as_node(tensor: Tensor) -> Node:
            found.append(self.node(tensor))
            return found[-1]

        args = swapped(args, Tensor, as_node)
        kwargs = {key: swapped(value, Tensor, as_node) for key, value in kwargs.items()}
        parents = tuple(found[:1] if name in COPIES or name.endswith("_as") else found)  # others only lend a shape
        tensors = [parent for parent in parents if parent.number is None]
        fixed = bool(tensors) and all(parent.fixed for parent in tensors)
        nodes = []
        for part, result in enumerate(results):
            number = None if tensors else lone_number(result)
            node = Node(name, result.shape, result.dtype, fixed, number, function, args, kwargs, parents, part)
            nodes.append(self.remember(result, node))
        return nodes


def lone_number(tensor: Tensor) -> float | None:
    return tensor.item() if tensor.numel() == 1 and not (tensor.is_complex() or tensor.is_meta) else None


def swapped(value: Any, kind: type, swap: Callable[[Any], Any]) -> Any:
    """The arguments of a call, with `swap(each)` in place of each one of the given kind."""
    if isinstance(value, kind):
        return swap(value)
    if type(value) in (tuple, list):
        return type(value)([swapped(each, kind, swap) for each in value])
    return value


def copy_of(tensor: Tensor) -> Tensor:
    return tensor.detach().to("cpu", torch.promote_types(tensor.dtype, torch.float32), copy=True)


def number_in(operand: object) -> float | None:
    if isinstance(operand, Node):
        return operand.number
    return operand if isinstance(operand, int | float) else None


def factor_of(node: Node) -> float:
    """The constant that this step multiplies by: 1/8 for `x / 8`, and 1 for any other kind of step."""
    if node.name not in ("mul", "div"):
        return 1.0
    first, second = number_in(node.argument(0, "input")), number_in(node.argument(1, "other"))
    if node.name == "div":
        return 1 / second if second else 1.0
    return second or first or 1.0


def trail(node: Node, is_start: Callable[[Node], bool], length: int = LONGEST_TRAIL) -> list[Node]:
    """The steps from a start to `node`, if they only changed or moved its cells one by one. Otherwise, []."""
    waiting, visited = [[node]], {node}
    for steps in waiting:  # breadth first; the list grows as we go
        step = steps[0]
        if is_start(step):
            return steps
        if len(steps) < length and (step.name in CELLWISE or step.name in MOVES):
            for parent in step.parents:
                if parent.has_fractions and parent.shape.numel() == step.shape.numel() and parent not in visited:
                    visited.add(parent)
                    waiting.append([parent, *steps])
    return []


def before_reshapes(node: Node) -> Node:
    """The node behind any copies and reshapes."""
    while (node.name in COPIES or node.name in RESHAPES or node.name in ("expand", "expand_as")) and node.parents:
        node = node.parents[0]
    return node


def ancestors(*nodes: Node) -> Iterator[Node]:
    """These nodes, and all that they were computed from."""
    waiting, visited = list(nodes), set(nodes)
    for node in waiting:
        yield node
        new = [parent for parent in dict.fromkeys(node.parents) if parent not in visited]
        visited.update(new)
        waiting += new
