"""Switches parts of a model off for one run, through `edits=`, and measures what that does."""

import time
from collections.abc import Callable, Collection, Generator
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.labs.bounds import Slots, require_short
from transformer.model.batch import pad
from transformer.run import Model, record
from transformer.trace.operations import Add, DivideByRoot, Normalize
from transformer.trace.recorder import Editor, Edits, Recorder
from transformer.trace.recording import Recording
from transformer.trace.transcript import TextRecording, attention_step

Edit = Callable[[Tensor], Tensor]

SPARE_TOKENS = 10  # an edited run may write this many more than the baseline did
MAX_SWEEP_SECONDS = 60

SLOTS = Slots(2)


class Head(NamedTuple):
    kind: str
    layer: int
    head: int


def heads_of(trace: TextRecording) -> list[Head]:
    return [
        Head(kind, layer, head)
        for kind, layers in trace.attention_layers().items()
        for layer in range(layers)
        for head in range(trace[attention_step(kind, layer)].shape[1])
    ]


def whole_model_switches(trace: Recording) -> dict[str, dict[str, Edit]]:
    """Those of "positions", "scaling" and "causal_mask" that this model has."""
    switches: dict[str, dict[str, Edit]] = {"positions": {}, "scaling": {}, "causal_mask": {}}
    for name, step in trace.steps.items():
        if name.endswith((".positions", ".position_bias")):
            switches["positions"][name] = torch.zeros_like
        elif name.endswith("_rotated"):
            switches["positions"] |= _bypass(name.removesuffix("_rotated"), name)
        elif name.endswith("attention.scaled") and isinstance(step.operation, DivideByRoot):
            switches["scaling"][name] = partial(torch.mul, other=step.operation.width**0.5)
        elif name.endswith(".causal_mask"):
            switches["causal_mask"][name] = torch.ones_like
    return {switch: edits for switch, edits in switches.items() if edits}


def single_parts(trace: Recording) -> list[str]:
    """Every residual connection, norm and feed-forward layer."""
    endings = (".residual", "norm.output", "feed_forward.output")
    return [name.removesuffix(".output") for name in trace if name.endswith(endings)]


def without(trace: Recording, switches: Collection[str] = (), heads: Collection[Head] = ()) -> Edits:
    """The edits that switch off whole-model switches, single parts and heads. Use them in one thread only."""
    whole = whole_model_switches(trace)
    # A bypass copies a step after that step's own edit, so the edits are chained in the order computed.
    wanted = [whole[switch] for switch in switches if switch in whole]
    wanted += [_part_off(trace, part) for part in single_parts(trace) if part in switches]
    wanted += [{attention_step(kind, layer, "heads"): partial(_silence, head)} for kind, layer, head in heads]
    chains: dict[str, list[Edit]] = {}
    for edits in wanted:
        for name, edit in edits.items():
            chains.setdefault(name, []).append(edit)
    return {name: partial(_in_turn, chain) for name, chain in chains.items()}


def _in_turn(chain: list[Edit], value: Tensor) -> Tensor:
    for edit in chain:
        value = edit(value)
    return value


def _silence(head: int, heads: Tensor) -> Tensor:
    return heads.index_fill(1, torch.tensor(head), 0)


def _part_off(trace: Recording, part: str) -> dict[str, Edit]:
    if part.endswith("feed_forward"):
        return {f"{part}.output": torch.zeros_like}
    operation = trace.step(part if part.endswith("residual") else f"{part}.normalized").operation
    if isinstance(operation, Add):
        return _bypass(trace.name_of(operation.y), part)
    assert isinstance(operation, Normalize)
    return _bypass(trace.name_of(operation.x), f"{part}.output")


def _bypass(earlier: str, later: str) -> dict[str, Edit]:
    """Replaces a step by an earlier one of the same pass."""
    held: dict[str, Tensor] = {}

    def hold(value: Tensor) -> Tensor:
        held[earlier] = value
        return value

    return {earlier: hold, later: lambda _: held[earlier]}


def scored_tokens(trace: TextRecording) -> tuple[int, list[int]]:
    """The first position whose prediction is scored, and the baseline's token at it and each one after."""
    if not trace.target_ids:
        return 0, trace["logits"][0].argmax(dim=-1).tolist() if "logits" in trace else []
    first = trace.transcript.given - 1
    return first, trace.transcript.following.ids[first:]


def token_log_probabilities(logits: Tensor, baseline: TextRecording) -> Tensor:
    first, tokens = scored_tokens(baseline)
    return logits[0, first:].log_softmax(dim=-1)[range(len(tokens)), tokens]


@dataclass(frozen=True)
class Comparison:
    outputs: tuple[str, str]  # each run's own text: the baseline's, then the edited one's
    probabilities: Tensor  # of the baseline's tokens, in each run: [2, token]
    weights: dict[str, Tensor]  # the edited run's attention, on the baseline's tokens
    overflow: str | None  # the first step that is no longer finite


def compare(model: Model, baseline: TextRecording, switches: Collection[str], heads: Collection[Head]) -> Comparison:
    require_short(baseline)
    return compare_edits(model, baseline, without(baseline, switches, heads))


def compare_edits(model: Model, baseline: TextRecording, edits: Edits) -> Comparison:
    transcript = baseline.transcript
    edited = Recording(record(model.network, baseline.source_ids, baseline.target_ids, edits))
    if baseline.target_ids:
        given = transcript.target[: transcript.given]
        limit = min(model.room(transcript.source, given), len(transcript.target) + SPARE_TOKENS)
        agreed = [] if "decoder.causal_mask" in edits else _still_chosen(edited["logits"], baseline)[:limit]
        rest = model.generate(
            transcript.source, given + model.vocabulary.tokens(agreed), edits, limit=limit - len(agreed)
        )
        output = model.spell(agreed + rest)
    else:
        output = model.fill_masks(transcript.source, edited.steps)
    scored = [token_log_probabilities(run["logits"], baseline).exp() for run in (baseline, edited) if "logits" in run]
    return Comparison(
        (model.translate(transcript.text) if transcript.forced else transcript.output, output),
        torch.stack(scored) if scored else torch.zeros(2, 0),
        {name: tensor for name, tensor in edited.items() if name.endswith(".weights")},
        # A sum is finite if all its terms are. Masked scores are −∞ by design.
        next(
            (name for name, value in edited.items() if not name.endswith("masked") and not value.sum().isfinite()), None
        ),
    )


def _still_chosen(logits: Tensor, baseline: TextRecording) -> list[int]:
    """The baseline's first tokens that the edited pass also picks. Under the causal mask, generation would too."""
    first = baseline.transcript.given - 1
    pairs = zip(baseline.target_ids[first + 1 :], logits[0, first:].argmax(dim=-1).tolist(), strict=False)
    return [token for token, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]


def most_changed(baseline: TextRecording, comparison: Comparison) -> Head:
    def change(each: Head) -> float:
        name = attention_step(each.kind, each.layer)
        return float((comparison.weights[name] - baseline[name])[0, each.head].abs().nan_to_num().mean())

    return max(heads_of(baseline), key=change)


class HeadEffect(NamedTuple):
    head: Head
    harm: float  # how much the loss of the baseline's tokens rises without it, in nats a token
    sharpness: float  # the mean over queries of its largest weight


def sweep(model: Model, baseline: TextRecording) -> Generator[HeadEffect]:
    """Removes each head in turn. It gives up after MAX_SWEEP_SECONDS."""
    require_short(baseline)
    source, target = (pad([ids]) if ids else None for ids in (baseline.source_ids, baseline.target_ids))
    usual = token_log_probabilities(baseline["logits"], baseline)
    deadline = time.monotonic() + MAX_SWEEP_SECONDS
    with SLOTS.held():
        for each in heads_of(baseline):
            if time.monotonic() > deadline:
                return
            edits = {attention_step(each.kind, each.layer, "heads"): partial(_silence, each.head)}
            logits = model.network(source, target, Recorder(Editor(edits)))
            harm = (usual - token_log_probabilities(logits, baseline)).mean()
            sharpness = baseline[attention_step(each.kind, each.layer)][0, each.head].amax(dim=-1).mean()
            yield HeadEffect(each, harm.item(), sharpness.item())
