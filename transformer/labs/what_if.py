"""Measures what switching parts of a model off does to one run."""

import threading
import time
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.labs.bounds import Slots
from transformer.model.batch import pad
from transformer.running.model import Model, record
from transformer.running.predictor import CausalEdits
from transformer.running.switches import head_switch, without
from transformer.trace.address import Head, attention_step
from transformer.trace.recorder import Editor, Edits, Recorder
from transformer.trace.trace import Trace

MAX_SWEEP_SECONDS = 60
SECONDS_AT_A_TIME = 0.3

SLOTS = Slots(2)


def scored_tokens(trace: Trace) -> tuple[int, list[int]]:
    """The first position whose prediction is scored, and the baseline's token at it and each one after."""
    if not trace.target_ids:
        return 0, trace["logits"][0].argmax(dim=-1).tolist() if "logits" in trace else []
    first = trace.transcript.given - 1
    return first, trace.transcript.following.ids[first:]


def token_log_probabilities(logits: Tensor, baseline: Trace) -> Tensor:
    first, tokens = scored_tokens(baseline)
    return logits[0, first:].log_softmax(dim=-1)[range(len(tokens)), tokens]


@dataclass(frozen=True)
class Comparison:
    output: str  # what the edited model writes by itself
    probabilities: Tensor  # of the baseline's tokens, in each run: [2, token]
    weights: dict[str, Tensor]  # the edited run's attention, on the baseline's tokens
    overflow: str | None  # the first step that is no longer finite


def compare(model: Model, baseline: Trace, edits: Edits) -> Comparison:
    transcript = baseline.transcript
    edited = Trace(record(model.network, baseline.source_ids, baseline.target_ids, edits))
    if baseline.target_ids:
        agreed = _still_chosen(edited["logits"], baseline) if isinstance(edits, CausalEdits) else []
        written = model.write(transcript.source, transcript.target[: transcript.given], edits, picks=agreed)
        output = model.spell(written.ids)
    else:
        output = model.fill_masks(transcript.source, edited.steps)
    scored = [token_log_probabilities(run["logits"], baseline).exp() for run in (baseline, edited) if "logits" in run]
    # A sum is finite if all its terms are. Masked scores are −∞ by design.
    overflown = (
        name for name, step in edited.steps.items() if step.address.role != "masked" and not step.value.sum().isfinite()
    )
    return Comparison(
        output,
        torch.stack(scored) if scored else torch.zeros(2, 0),
        {name: step.value for name, step in edited.steps.items() if step.address.role == "weights"},
        next(overflown, None),
    )


def _still_chosen(logits: Tensor, baseline: Trace) -> list[int]:
    """The baseline's first tokens that the edited pass also picks. Under the causal mask, generation would too."""
    first = baseline.transcript.given - 1
    pairs = zip(baseline.transcript.following.ids[first:], logits[0, first:].argmax(dim=-1).tolist(), strict=False)
    return [token for token, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]


def most_changed(baseline: Trace, comparison: Comparison) -> Head:
    def change(each: Head) -> float:
        name = attention_step(each.kind, each.layer)
        return float((comparison.weights[name] - baseline[name])[0, each.head].abs().nan_to_num().mean())

    return max(baseline.heads(), key=change)


class HeadEffect(NamedTuple):
    head: Head
    harm: float  # how much the loss of the baseline's tokens rises without it, in nats a token
    sharpness: float  # the mean over queries of its largest weight


class Sweep:
    """Removes each head in turn, a few whenever it is asked to go on. It gives up after MAX_SWEEP_SECONDS."""

    def __init__(self) -> None:
        self.effects: list[HeadEffect] = []
        self.seconds = 0.0
        self.working = threading.Lock()

    def finished(self, baseline: Trace) -> bool:
        return len(self.effects) == len(baseline.heads()) or self.seconds > MAX_SWEEP_SECONDS

    def go_on(self, model: Model, baseline: Trace) -> None:
        with SLOTS.held(), self.working:
            start = time.monotonic()
            for head in baseline.heads()[len(self.effects) :]:
                if time.monotonic() - start > SECONDS_AT_A_TIME:
                    break
                self.effects.append(effect_of(head, model, baseline))
            self.seconds += time.monotonic() - start


@torch.inference_mode()
def effect_of(head: Head, model: Model, baseline: Trace) -> HeadEffect:
    source, target = (pad([ids]) if ids else None for ids in (baseline.source_ids, baseline.target_ids))
    logits = model.network(source, target, Recorder(Editor(without(model.switches, [head_switch(head)]))))
    harm = token_log_probabilities(baseline["logits"], baseline) - token_log_probabilities(logits, baseline)
    sharpness = baseline[attention_step(head.kind, head.layer)][0, head.head].amax(dim=-1)
    return HeadEffect(head, harm.mean().item(), sharpness.mean().item())
