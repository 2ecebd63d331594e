"""Teaching a model by hand, one step of gradient descent at a time."""

from dataclasses import dataclass
from typing import NamedTuple

import torch

from transformer.analysis.bounds import overflowed
from transformer.errors import InputError
from transformer.model.batch import pad
from transformer.running.model import Model
from transformer.running.run import GradientStep
from transformer.trace.address import gradient_of
from transformer.trace.arithmetic import Index
from transformer.trace.trace import Trace

MAX_STEPS = 30
MAX_PARAMETERS = 20_000_000
MAX_TOKENS = 64  # of a lesson's sentence, and of its translation
MOVES_KEPT = 4


class Move(NamedTuple):
    """One cell of a parameter, as a step found it."""

    name: str
    cell: Index
    weight: float
    gradient: float


@dataclass(frozen=True)
class FineTunedModel:
    model: Model
    losses: tuple[float, ...] = ()  # of each lesson so far, before its step
    moves: tuple[Move, ...] = ()  # the largest of the last step


def require_teachable(model: Model) -> None:
    if not model.config.decoder_layers:
        raise InputError("no_decoder", model=model.name)
    model.require_output()
    if model.size > MAX_PARAMETERS:
        raise InputError("too_large_to_teach", model=model.name, count=model.size, limit=MAX_PARAMETERS)


class StepError(InputError):
    """A step that cannot be taken. The steps before it stand."""

    def __init__(self, steps_taken: int, cause: str, /, **details: object) -> None:
        super().__init__(cause, **details)
        self.steps_taken = steps_taken


def taught(fine_tuned: FineTunedModel, step: GradientStep) -> FineTunedModel:
    """Refuses a step after which the numbers overflow, so a taught model is always one that runs."""
    model, taken = fine_tuned.model, len(fine_tuned.losses)
    require_teachable(model)
    source, given = model.read(step.text)
    if (count := max(len(source), len(given), len(model.read_target(step.target, given)))) > MAX_TOKENS:
        raise StepError(taken, "lesson_too_long", count=count, limit=MAX_TOKENS)
    trace = model.run(step.text, step.target, backward=True)
    stepped = model.after_step(trace, step.learning_rate)
    if overflowed(stepped.run(step.text, step.target)):
        raise StepError(taken, "step_overflowed", step=taken + 1, rate=step.learning_rate)
    return FineTunedModel(stepped, (*fine_tuned.losses, trace["loss"].item()), largest_moves(trace))


@torch.inference_mode()
def rewritten(model: Model, text: str, earlier: tuple[int, ...] = ()) -> tuple[int, ...]:
    """The greedy output's ids. A step seldom changes it, so one pass first checks how much of the `earlier` holds."""
    source, given = model.read(text)
    kept: list[int] = []
    if earlier:
        logits = model.network(pad([source.ids]) if source else None, pad([[*given.ids, *earlier[:-1]]]))
        for chosen, before in zip(logits[0, len(given) - 1 :].argmax(dim=-1).tolist(), earlier, strict=True):
            kept.append(chosen)
            if chosen != before:
                break
    return tuple(model.write(source, given, picks=kept).ids)


def steepest(gradient: torch.Tensor) -> Index:
    """The cell with the largest gradient, of either sign."""
    sizes = gradient.abs().view(-1, gradient.shape[-1])
    row = int(sizes.amax(dim=1).argmax())  # several times quicker than one argmax over all the cells
    return (row, int(sizes[row].argmax()))[-gradient.ndim :]


def largest_moves(trace: Trace) -> tuple[Move, ...]:
    """At most one from each parameter."""
    gradients = {name: trace[gradient_of(name)] for name in trace.parameters if gradient_of(name) in trace}
    peaks = torch.stack([each.abs().max() for each in gradients.values()])
    moves = []
    for place in peaks.topk(min(MOVES_KEPT, len(peaks))).indices.tolist():
        name = list(gradients)[place]
        cell = steepest(gradients[name])
        moves.append(Move(name, cell, trace.parameters[name][cell].item(), gradients[name][cell].item()))
    return tuple(moves)
