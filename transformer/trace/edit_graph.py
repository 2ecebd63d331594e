"""An edit is any function, so no arithmetic explains it. Autograd's graph of that function alone is kept instead."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from transformer.trace.arithmetic import Index

Slope = tuple[str, Index, float]  # an edited step, one of its cells, and that cell's derivative


class EditGraph:
    def __init__(self) -> None:
        self.computed: list[Tensor] = []  # in the network's graph
        self.given: dict[str, Tensor] = {}  # the same values, where this graph begins
        self.returned: dict[str, Tensor] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.returned

    def apply(self, name: str, value: Tensor, edit: Callable[[Tensor], Tensor]) -> Tensor:
        self.given[name] = value.detach().requires_grad_()
        self.returned[name] = edit(self.given[name])
        self.computed.append(value)
        # All that edits were given so far, since one may have kept a tensor for a later one.
        joined: Tensor = _Join.apply((self.returned[name], list(self.given.values())), *self.computed)
        return joined

    @torch.inference_mode(False)
    def slopes(self, name: str) -> Callable[[Index], list[Slope]]:
        """For a cell that one edit was given: the derivative, by that cell, of each returned cell that it moves."""
        returned = {step: tensor for step, tensor in self.returned.items() if tensor.requires_grad}
        probes = [torch.zeros_like(each, requires_grad=True) for each in returned.values()]
        # A backward pass is linear in what it is fed, so differentiating it by that gives a column of the Jacobian.
        (fed_back,) = (
            torch.autograd.grad([*returned.values()], self.given[name], probes, create_graph=True, allow_unused=True)
            if returned
            else [None]
        )

        @torch.inference_mode(False)
        def column(cell: Index) -> list[Slope]:
            if fed_back is None or not fed_back.requires_grad:
                return []
            columns = torch.autograd.grad(fed_back[cell], probes, retain_graph=True, allow_unused=True)
            return [
                (step, index, each[index].item())
                for step, each in zip(returned, columns, strict=True)
                if each is not None
                for index in map(tuple, each.nonzero().tolist())
            ]

        return column


class _Join(torch.autograd.Function):
    """Leads the network's gradient through the edits' graph, and leaves that graph whole."""

    @staticmethod
    def forward(context: Any, graph: tuple[Tensor, list[Tensor]], *computed: Tensor) -> Tensor:
        context.returned, context.given = graph
        context.set_materialize_grads(False)
        return graph[0].detach()

    @staticmethod
    def backward(context: Any, gradient: Tensor | None) -> tuple[Tensor | None, ...]:
        if gradient is None or not context.returned.requires_grad:
            return (None,) * (1 + len(context.given))
        return None, *torch.autograd.grad(
            context.returned, context.given, gradient, retain_graph=True, allow_unused=True
        )
