"""Records a pass that autograd can follow back, and adds what it finds as steps."""

from collections.abc import Mapping
from functools import partial

import torch
from torch import Tensor

from transformer.trace.address import Address
from transformer.trace.edit_graph import EditGraph
from transformer.trace.gradients import BackwardPass, Gradient
from transformer.trace.recorder import Borrowed, Edits, Step, Tape


class BackwardTape(Tape):
    def __init__(self, edits: Edits | None = None) -> None:
        super().__init__(edits)
        self.edit_graph = EditGraph()

    def called(self, name: str, value: Tensor) -> Tensor:
        call = partial(super().called, name)
        return self.edit_graph.apply(name, value, call) if value.is_floating_point() else call(value)

    def kept(self, value: Tensor) -> Tensor:
        """A node of its own in the graph, even for a step that depends on no weight, such as the position code."""
        return value.clone() if value.requires_grad else value.clone().requires_grad_(value.is_floating_point())

    def go_back(self, parameters: Mapping[str, Tensor]) -> None:
        """From the step "loss". The gradients are returned by autograd, so no tensor ever holds a `.grad`."""
        steps = [step for step in reversed(self.steps.values()) if step.value.requires_grad]
        tensors = [*(step.value for step in steps), *parameters.values()]
        found = torch.autograd.grad(self.steps["loss"].value, tensors, allow_unused=True)
        for step in steps:
            step.value.detach_()
        self.edit_graph.computed.clear()

        # Operands are named by identity, and autograd hands the same object to both sides of a sum.
        gradients = {id(tensor): each.detach() for tensor, each in zip(tensors, found, strict=True) if each is not None}
        borrowed = {name: self.earlier(edit.step) for name, edit in self.edits.items() if isinstance(edit, Borrowed)}
        backward = BackwardPass(dict(self.steps), gradients, borrowed, self.edit_graph)
        addresses = [Address(*step.address[:-1], True) for step in steps]
        addresses += [Address(role=name, gradient=True) for name in parameters]
        for place, (address, tensor) in enumerate(zip(addresses, tensors, strict=True)):
            if id(tensor) in gradients:
                operation = Gradient(tensor, place >= len(steps), backward)
                self.steps[address.name] = Step(address, gradients[id(tensor)], operation, "", 0, False)
