"""Sees every PyTorch call of one thread, through a `TorchFunctionMode`. Nothing is put on the module."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy
from torch.overrides import TorchFunctionMode, redispatch_function

from transformer.errors import InputError
from transformer.own_code.recording import operations
from transformer.own_code.recording.fused_attention import fused_attention
from transformer.own_code.recording.graph import Graph, Node
from transformer.own_code.recording.heads import Wiring
from transformer.own_code.recording.norms import built_in_norm, power_of, written_norm
from transformer.own_code.recording.operations import argument, name_of
from transformer.own_code.recording.places import Place, locate
from transformer.own_code.recording.products import product_in
from transformer.own_code.recording.softmax import Softmax, built_in_softmax, written_softmax
from transformer.own_code.recording.written_attention import written_attention
from transformer.own_code.records import Attention, Norm, Seen

MOST_NUMBERS = 250_000_000  # 1 GB in float32

MAY_KEEP = operations.PRODUCTS | operations.REDUCTIONS | {operations.FUSED_ATTENTION}
MAY_KEEP |= {"pow", "square", "mul", "exp", "sub"}
MAY_FINISH = operations.PRODUCTS | operations.FUSED_NORMS | {operations.FUSED_ATTENTION, "softmax", "div", "mul"}


class Watcher(TorchFunctionMode):
    def __init__(self, modules: dict[str, nn.Module]) -> None:
        super().__init__()
        self.paths = {id(each): path for path, each in modules.items()}
        self.graph = Graph(modules[""])
        self.seen = Seen()
        self.softmaxes: dict[Node, Softmax] = {}  # those that have blended no values yet
        self.numbers = 0

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        name, kwargs = name_of(function), kwargs or {}
        if name == "multi_head_attention_forward":  # it is plain Python, so we can watch its steps like any others
            with self:
                return redispatch_function(function, types, args, kwargs)
        return self.call(name, function, args, kwargs)

    def call(self, name: str, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        kept = self.operands_to_keep(name, args, kwargs) if name in MAY_KEEP else ()
        result = function(*args, **kwargs)
        made = args[0] if name == "setitem" else result
        several = made if isinstance(made, tuple | list) else [made]
        tensors = [each for each in several if isinstance(each, Tensor) and not (is_lazy(each) or each.is_nested)]
        if tensors:
            for node, tensor in zip(self.graph.add(name, function, args, kwargs, tensors), tensors, strict=True):
                node.kept = kept
                self.made(node, tensor)
            if name in MAY_FINISH and result.is_floating_point() and result.numel() and not result.is_meta:
                with torch.no_grad(), torch.autocast("cpu", enabled=False):
                    self.recognize(node, args, kwargs, result)
        return result

    def locate(self) -> Place | None:
        return locate(self.paths)

    def operands_to_keep(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Tensor, ...]:
        """Copies, taken before the call, because this step or a later one may work in place."""
        first, second = argument(args, kwargs, 0, "input", "query"), argument(args, kwargs, 1, "other", "key")
        operands: tuple[Any, ...] = (first,)
        if name == operations.FUSED_ATTENTION:
            self.refuse_past_limit(2 * first.shape[:-1].numel() * second.shape[-2])
            return ()
        if name in operations.PRODUCTS:
            product = product_in(name, args, kwargs)
            if product is None or (self.is_fixed(product.operands[1]) and product.operands[1].dim() == 2):
                return ()  # x @ W is a linear layer
            self.refuse_past_limit(2 * product.cells)
            operands = product.operands
        elif name == "sub":
            operands = (first, second) if self.is_fixed(second) and isinstance(first, Tensor) else ()
        elif name == "mul" or name == "pow":
            is_square = first is second if name == "mul" else not isinstance(second, Tensor) and second == 2
            operands = operands if is_square else ()
        elif not isinstance(first, Tensor) or power_of(self.graph.node(first)) == 2:
            return ()  # the square has kept its own operand
        return tuple(each.detach() if self.is_fixed(each) else each.detach().clone() for each in operands)

    def is_fixed(self, operand: object) -> bool:
        return isinstance(operand, Tensor) and self.graph.node(operand).fixed

    def recognize(self, node: Node, args: tuple[Any, ...], kwargs: dict[str, Any], result: Tensor) -> None:
        """Records the attention, softmax or norm that this step completes."""
        softmax = None
        if node.name == operations.FUSED_ATTENTION:
            if place := self.locate():
                self.found_attention(*fused_attention(node, args, kwargs, place))
        elif node.name in operations.FUSED_NORMS:
            if place := self.locate():
                self.found_norm(built_in_norm(node, args, kwargs, place))
        elif node.name in operations.PRODUCTS:
            if node.kept and (found := written_attention(node, self.softmaxes)):
                self.found_attention(*found)
        elif node.name == "softmax":
            softmax = built_in_softmax(node, argument(args, kwargs, 0, "input"), result, self.locate)
        elif norm := written_norm(node, args, self.locate):
            self.found_norm(norm)
        else:
            softmax = written_softmax(node, result, self.locate)
        if softmax:
            self.count(softmax.scores, softmax.weights)
            self.softmaxes[node] = softmax

    def made(self, node: Node, tensor: Tensor) -> None:
        """Called after every step. `check` overrides it."""

    def found_attention(self, attention: Attention, wiring: Wiring) -> None:
        self.count(attention.q, attention.k, attention.v, *(attention.scores, attention.weights) * attention.fused)
        wiring.product.kept = wiring.result.node.kept = ()
        self.seen.attention.append(attention)

    def found_norm(self, norm: Norm) -> None:
        self.count(norm.input)
        self.seen.norms.append(norm)

    def count(self, *tensors: Tensor) -> None:
        more = sum(tensor.numel() for tensor in tensors)
        self.refuse_past_limit(more)
        self.numbers += more

    def refuse_past_limit(self, more: int) -> None:
        if self.numbers + more > MOST_NUMBERS and self.locate():
            raise InputError("too_much_to_watch", count=self.numbers + more, limit=MOST_NUMBERS)
