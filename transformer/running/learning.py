"""A pass that goes backward too, and a step of gradient descent. Neither changes the network that it is given."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from transformer.errors import InputError
from transformer.model.batch import pad
from transformer.model.loss import loss
from transformer.model.network import Transformer, probabilities
from transformer.running.answers import Answers
from transformer.trace.address import gradient_of
from transformer.trace.backward_tape import BackwardTape
from transformer.trace.recorder import Edits, Recorder, Step
from transformer.trace.trace import Trace, require_edited_steps

MAX_BACKWARD_PARAMETERS = 200_000_000
MAX_LEARNING_RATE = 1000


def with_weights(network: Transformer, new: Callable[[str, Tensor], Tensor], differentiable: bool) -> Transformer:
    """A copy of the modules, around other weights. Tied weights stay tied."""
    replaced = {
        id(weight): nn.Parameter(new(name, weight.detach()), differentiable)
        for name, weight in network.named_parameters()
    }
    return _rebuilt(network, replaced)


def _rebuilt(module: Any, replaced: dict[int, nn.Parameter]) -> Any:
    """Far quicker than `copy.deepcopy`."""
    twin = copy.copy(module)
    twin._parameters = {name: replaced.get(id(weight)) for name, weight in module._parameters.items()}
    twin._modules = {name: None if each is None else _rebuilt(each, replaced) for name, each in module._modules.items()}
    return twin


class Differentiable:
    """A network that autograd follows. It shares the memory of the one that it is made from."""

    @torch.inference_mode(False)
    def __init__(self, network: Transformer) -> None:
        self.network = with_weights(network, lambda _, weight: weight, differentiable=True)
        self.weights = dict(self.network.named_parameters())

    @torch.inference_mode(False)
    @torch.enable_grad()
    def record(
        self, source: Sequence[int], target: Sequence[int], edits: Edits | None, answers: Answers
    ) -> dict[str, Step]:
        tape = BackwardTape(edits)
        record = Recorder(tape)
        logits = self.network(pad([source]) if source else None, pad([target]) if target else None, record)
        loss(logits, probabilities(logits, record), answers.positions, answers.tokens.ids, record)
        require_edited_steps(tape)
        tape.go_back(self.weights)
        return tape.steps


@torch.inference_mode(False)
def descended(network: Transformer, trace: Trace, learning_rate: float) -> Transformer:
    """w′ = w − η × g, for every weight that has a gradient in the trace."""
    if not isinstance(trace, Trace) or "loss" not in trace:
        raise InputError("no_gradients")
    shapes = {gradient_of(name): weight.shape for name, weight in network.named_parameters()}
    for name, step in trace.steps.items():
        of_a_weight = step.address.gradient and step.address.forward.name not in trace
        if of_a_weight and shapes.get(name) != step.value.shape:
            raise InputError("foreign_gradient", name=name)

    def moved(name: str, weight: Tensor) -> Tensor:
        gradient = gradient_of(name)
        return weight.sub(trace[gradient], alpha=learning_rate) if gradient in trace else weight

    return with_weights(network, moved, differentiable=False)
