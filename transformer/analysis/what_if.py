"""Measures what switching parts of a model off does to one run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.analysis.bounds import overflowed
from transformer.running.model import Model, record
from transformer.running.predictor import CausalEdits
from transformer.running.varying import batches, varied
from transformer.trace.address import Head, attention_step
from transformer.trace.recorder import Edits
from transformer.trace.trace import Trace


def scored_tokens(trace: Trace) -> tuple[int, list[int]]:
    """The first position whose prediction is scored, and the baseline's token at it and each one after."""
    if not trace.target_ids or "logits" not in trace:
        return 0, trace["logits"][0].argmax(dim=-1).tolist() if "probabilities" in trace else []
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
    if baseline.target_ids and "logits" in baseline:
        agreed = _still_chosen(edited["logits"], baseline) if isinstance(edits, CausalEdits) else []
        written = model.write(transcript.source, transcript.target[: transcript.given], edits, picks=agreed)
        output = model.spell(written.ids)
    else:
        output = model.fill_masks(transcript.source, edited.steps)
    scored = [
        token_log_probabilities(run["logits"], baseline).exp() for run in (baseline, edited) if "probabilities" in run
    ]
    return Comparison(
        output,
        torch.stack(scored) if scored else torch.zeros(2, 0),
        {name: step.value for name, step in edited.steps.items() if step.address.role == "weights"},
        overflowed(edited),
    )


def _still_chosen(logits: Tensor, baseline: Trace) -> list[int]:
    """The baseline's first tokens that the edited pass also picks. Under the causal mask, generation would too."""
    first = baseline.transcript.given - 1
    pairs = zip(baseline.transcript.following.ids[first:], logits[0, first:].argmax(dim=-1).tolist(), strict=False)
    return [token for token, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]


def most_changed(baseline: Trace, comparison: Comparison) -> Head | None:
    """None if no attention weight moved."""

    def change(each: Head) -> float:
        name = attention_step(each.kind, each.layer)
        return float((comparison.weights[name] - baseline[name])[0, each.head].abs().nan_to_num().mean())

    head = max(baseline.heads(), key=change)
    return head if change(head) > 0 else None


class HeadEffect(NamedTuple):
    head: Head
    harm: float  # how much the loss of the baseline's tokens rises without it, in nats a token
    sharpness: float  # the mean over queries of its largest weight


def head_sweep(model: Model, baseline: Trace) -> list[Callable[[], list[HeadEffect]]]:
    """Each head removed in turn, a batch of one layer's heads at a time."""
    return [
        partial(effects_of, model, baseline, kind, layer, heads)
        for kind, layers in baseline.attention_layers().items()
        for layer in range(layers)
        for heads in batches(model.config.heads, baseline)
    ]


@torch.inference_mode()
def effects_of(model: Model, baseline: Trace, kind: str, layer: int, heads: range) -> list[HeadEffect]:
    def silence(copies: Tensor) -> Tensor:
        copies[range(len(heads)), heads] = 0
        return copies

    last = varied(model.network, baseline, attention_step(kind, layer, "heads"), silence, len(heads))
    before = token_log_probabilities(baseline["logits"], baseline).mean()
    harms = [before - token_log_probabilities(each[None], baseline).mean() for each in model.network.logits(last)]
    sharpness = baseline[attention_step(kind, layer)][0].amax(dim=-1).mean(dim=-1)
    return [
        HeadEffect(Head(kind, layer, head), harm.item(), sharpness[head].item())
        for head, harm in zip(heads, harms, strict=True)
    ]
