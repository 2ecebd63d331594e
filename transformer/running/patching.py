"""Activation patching: one token's vector or one head's output is taken from another sentence's pass."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import NamedTuple

import pandas as pd
import torch
from torch import Tensor

from transformer.errors import InputError
from transformer.model.network import Transformer
from transformer.running.predictor import Predictor
from transformer.running.varying import batches, varied
from transformer.text.vocabulary import Tokens
from transformer.trace.displays import display
from transformer.trace.recorder import Edits
from transformer.trace.trace import Trace, unknown_step

SMALLEST_GAP = 1e-3  # between the two sentences' leads. A share of less would be rounding error


class Patch(NamedTuple):
    donor: str
    step: str
    position: int  # along the step's second axis: a token's, or a head's

    def edits(self, donor: Trace) -> Edits:
        if self.step not in streams(donor) + heads(donor) or self.position >= donor[self.step].shape[1]:
            raise InputError("no_such_patch", step=self.step[:100], position=self.position)
        lent = donor[self.step][:, self.position : self.position + 1]

        def borrow(value: Tensor) -> Tensor:
            """As far as both passes reach: the decoder's grows by a token at a time."""
            own = value[:, self.position : self.position + 1]
            count = min(own.shape[-2], lent.shape[-2])
            own[..., :count, :] = lent[..., :count, :]
            return value

        return {self.step: borrow}


class Effect(NamedTuple):
    step: str
    position: int  # as in a Patch
    moved: float  # 0 as the text's own pass, 1 as the donor's


@dataclass(frozen=True)
class Contrast:
    """Two passes that are fed alike up to `position`, and the two `tokens` whose logits are compared there."""

    network: Transformer
    own: Trace
    donor: Trace
    position: int
    tokens: tuple[int, int]  # the one that the text favours more, and the one that the donor does

    def lead(self, logits: Tensor) -> Tensor:
        """How far the donor's token is ahead of the text's."""
        return logits[..., self.tokens[1]] - logits[..., self.tokens[0]]

    @property
    def leads(self) -> tuple[float, float]:
        """In the text's pass, and in the donor's."""
        start, goal = (self.lead(each["logits"][0, self.position]).item() for each in (self.own, self.donor))
        return start, goal

    @property
    def labels(self) -> list[str]:
        assert self.own.vocabulary is not None
        return [self.own.vocabulary.outputs.label(token, self.own.target_ids) for token in self.tokens]

    def pieces(self, steps: Sequence[str]) -> Iterator[Callable[[], list[Effect]]]:
        """The sweep, a batch at a time."""
        for step in steps:
            for positions in batches(self.own[step].shape[1], self.own):
                yield partial(self.effects, step, positions)

    @torch.inference_mode()
    def effects(self, step: str, positions: range) -> list[Effect]:
        def borrow(copies: Tensor) -> Tensor:
            copies[range(len(positions)), positions] = self.donor[step][0, positions]
            return copies

        last = varied(self.network, self.own, step, borrow, len(positions))
        logits = self.network.logits(last._replace(vectors=last.vectors[:, self.position, None]))[:, 0]
        start, goal = self.leads
        moved = (self.lead(logits) - start) / (goal - start)
        return [Effect(step, *each) for each in zip(positions, moved.tolist(), strict=True)]


class Patches(pd.DataFrame):
    """Steps by positions, or by heads. What is made from it is a plain DataFrame."""

    def _repr_html_(self) -> str:
        return str(display("notebook_tables").patches(self))


def streams(trace: Trace) -> list[str]:
    return [step for stack in trace.stacks for step in trace.stream(stack)]


def heads(trace: Trace) -> list[str]:
    return [name for name, step in trace.steps.items() if step.address.role == "heads"]


def require_equal_lengths(own: Tokens, donor: Tokens) -> None:
    if len(own) != len(donor):
        tokens, other_tokens = (" | ".join(each.labels[:40]) for each in (own, donor))
        raise InputError(
            "unequal_lengths", tokens=tokens, other_tokens=other_tokens, count=len(own), other_count=len(donor)
        )


def written_before(own: list[int], donor: list[int], chosen: Sequence[int]) -> list[int]:
    """Of two translations, what comes before a chosen token or, if neither has one, before they part."""
    for output in (own, donor):
        if set(output) & set(chosen):
            return list(takewhile(lambda token: token not in chosen, output))
    alike = [token for token, _ in takewhile(lambda pair: pair[0] == pair[1], zip(own, donor, strict=False))]
    if len(alike) == len(own):
        raise InputError("same_output")
    return alike


@torch.inference_mode()
def continued_alike(
    network: Transformer, own: list[int], donor: list[int], ends: Sequence[int], room: int
) -> list[int]:
    """What is written after both prompts before they part. It stops there, as a large model writes slowly."""
    predict, predict_donor = Predictor(network, []), Predictor(network, [])
    alike: list[int] = []
    while len(alike) < room:
        token = int(predict(own + alike).argmax())
        if token != predict_donor(donor + alike).argmax() or token in ends:
            break
        alike.append(token)
    return alike


def contrast(
    network: Transformer, own: Trace, donor: Trace, positions: Sequence[int], chosen: Sequence[int]
) -> Contrast:
    """At the first of the `positions` where the passes choose differently. Their choices fill up what is `chosen`."""
    if len(set(chosen)) < len(chosen):
        raise InputError("same_answers")
    parting = [at for at in positions if own["logits"][0, at].argmax() != donor["logits"][0, at].argmax()]
    if not parting and not (chosen and positions):
        raise InputError("same_output" if own.target_ids or network.config.classes else "same_at_masks")
    position = (parting or positions)[0]
    own_logits, donor_logits = (each["logits"][0, position] for each in (own, donor))
    best, second = own_logits.topk(2).indices.tolist()
    tokens = list(dict.fromkeys([*chosen, best, int(donor_logits.argmax()), second]))[:2]
    text_token, donor_token = sorted(tokens, key=lambda token: (donor_logits - own_logits)[token].item())

    pair = Contrast(network, own, donor, position, (text_token, donor_token))
    if chosen and not pair.leads[1] - pair.leads[0] > SMALLEST_GAP:
        raise InputError("same_lead", first=pair.labels[0], second=pair.labels[1])
    return pair


def table(pair: Contrast, steps: str | Sequence[str] | None) -> Patches:
    """`steps` may also be one name, or "heads" for those of every layer."""
    of_tokens, of_heads = streams(pair.own), heads(pair.own)
    steps = of_heads if steps == "heads" else [steps] if isinstance(steps, str) else list(steps or of_tokens)
    for step in steps:
        if step not in of_tokens + of_heads:
            raise unknown_step(step, of_tokens + of_heads)
    if len({step in of_heads for step in steps}) > 1:
        raise InputError("heads_and_positions")

    rows: dict[str, dict[int, float]] = {}
    for piece in pair.pieces(list(dict.fromkeys(steps))):
        for step, position, moved in piece():
            rows.setdefault(step, {})[position] = moved
    columns = "head" if steps[0] in of_heads else "position"
    result = Patches(pd.DataFrame.from_dict(rows, orient="index").rename_axis(index="step", columns=columns))
    result.attrs = {
        "tokens": {"encoder": pair.own.source_tokens, "decoder": pair.own.target_tokens},
        "choices": pair.labels,
    }
    return result
