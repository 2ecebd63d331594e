"""Activation patching: one token's vector is taken from another sentence's pass, and the output is watched."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd
import torch
from torch import Tensor

from transformer.errors import InputError
from transformer.running.predictor import Predictor
from transformer.running.varying import batches, varied
from transformer.trace.displays import display
from transformer.trace.recorder import Edits
from transformer.trace.trace import Trace, unknown_step

if TYPE_CHECKING:
    from transformer.running.model import Model


class Patch(NamedTuple):
    donor: str
    step: str
    position: int

    def edits(self, model: "Model") -> Edits:
        donor = model.run(self.donor)
        if self.step not in streams(donor) or self.position >= donor[self.step].shape[1]:
            raise InputError("no_such_patch", step=self.step[:100], position=self.position)
        vector = donor[self.step][0, self.position]

        def borrow(value: Tensor) -> Tensor:
            value[:, self.position : self.position + 1] = vector  # nothing, until the decoder gets there
            return value

        return {self.step: borrow}


class Effect(NamedTuple):
    step: str
    position: int
    moved: float  # 0 as the text's own pass, 1 as the donor's


@dataclass(frozen=True)
class Contrast:
    """Two passes that are alike up to `position`, where they choose different `tokens`."""

    own: Trace
    donor: Trace
    position: int
    tokens: tuple[int, int]  # the text's, and the donor's

    def lead(self, logits: Tensor) -> Tensor:
        """How far the donor's token is ahead of the text's."""
        return logits[..., self.tokens[1]] - logits[..., self.tokens[0]]

    def pieces(self, model: "Model", steps: Sequence[str]) -> Iterator[Callable[[], list[Effect]]]:
        """The sweep, a batch at a time."""
        for step in steps:
            for positions in batches(self.own[step].shape[1], self.own):
                yield partial(self.effects, model, step, positions)

    @torch.inference_mode()
    def effects(self, model: "Model", step: str, positions: range) -> list[Effect]:
        def borrow(copies: Tensor) -> Tensor:
            copies[range(len(positions)), positions] = self.donor[step][0, positions]
            return copies

        last = varied(model.network, self.own, step, borrow, len(positions))
        logits = model.network.logits(last._replace(vectors=last.vectors[:, self.position, None]))[:, 0]
        start, goal = (self.lead(each["logits"][0, self.position]) for each in (self.own, self.donor))
        moved = (self.lead(logits) - start) / (goal - start)
        return [Effect(step, *each) for each in zip(positions, moved.tolist(), strict=True)]


class Patches(pd.DataFrame):
    """Steps by positions. What is made from it is a plain DataFrame."""

    def _repr_html_(self) -> str:
        return str(display("notebook").patches(self))


def streams(trace: Trace) -> list[str]:
    return [step for stack in trace.stacks for step in trace.stream(stack)]


@torch.no_grad()
def contrast(model: "Model", text: str, donor: str) -> Contrast:
    model.require_output()
    (source, given), (other_source, other_given) = model.read(text), model.read(donor)
    if len(source + given) != len(other_source + other_given):
        own, other = (" | ".join(each.labels[:40]) for each in (source or given, other_source or other_given))
        counts = {"count": len(source or given), "other_count": len(other_source or other_given)}
        raise InputError("unequal_lengths", tokens=own, other_tokens=other, **counts)
    shared: list[int] = []
    if model.config.encoder_layers and given:
        predictors = [Predictor(model.network, each.ids) for each in (source, other_source)]
        shared = _written_alike(model, predictors, [given.ids] * 2, model.room(source, given))
    passes = [model.pass_over(each, shared) for each in (text, donor)]
    if (found := _parting(model, *passes)) is None and not source:
        predictors = [Predictor(model.network, []) for _ in passes]
        shared = _written_alike(model, predictors, [given.ids, other_given.ids], model.room(source, given))
        found = _parting(model, *(model.pass_over(each, shared) for each in (text, donor)))
    if found is None:
        raise InputError("same_output" if given else "same_at_masks")
    return found


def _written_alike(model: "Model", predictors: list[Predictor], prompts: list[list[int]], room: int) -> list[int]:
    shared: list[int] = []
    while len(shared) < room:
        own, other = (int(predict(ids + shared).argmax()) for predict, ids in zip(predictors, prompts, strict=True))
        if own != other or own in model.vocabulary.ends:
            break
        shared.append(own)
    return shared


def _parting(model: "Model", own: Trace, donor: Trace) -> Contrast | None:
    """At the decoder's last position; without a decoder, at the first mask of both that they fill differently."""
    masks = sorted({*model.answering(own.transcript.source)} & {*model.answering(donor.transcript.source)})
    for position in [len(own.target_ids) - 1] if own.target_ids else masks:
        first, second = (int(each["logits"][0, position].argmax()) for each in (own, donor))
        if first != second:
            return Contrast(own, donor, position, (first, second))
    return None


def swept(model: "Model", text: str, donor: str, steps: Sequence[str] | None) -> Patches:
    pair = contrast(model, text, donor)
    known = streams(pair.own)
    for step in steps or ():
        if step not in known:
            raise unknown_step(step, known)
    rows: dict[str, dict[int, float]] = {}
    for piece in pair.pieces(model, list(dict.fromkeys(steps or known))):
        for step, position, moved in piece():
            rows.setdefault(step, {})[position] = moved
    table = Patches(pd.DataFrame.from_dict(rows, orient="index").rename_axis(index="step", columns="position"))
    table.attrs = {
        "tokens": {"encoder": pair.own.source_tokens, "decoder": pair.own.target_tokens},
        "choices": [model.vocabulary.outputs.label(token, pair.own.target_ids) for token in pair.tokens],
    }
    return table
