"""Finds where a leak starts, by comparing two passes step by step."""

from typing import NamedTuple

from torch import Tensor

from transformer.own_code.checks.outputs import distance, rounding
from transformer.own_code.checks.trial import Trial
from transformer.own_code.findings import Words
from transformer.own_code.recording.operations import CONVOLUTIONS, REDUCTIONS
from transformer.own_code.recording.places import Place
from transformer.own_code.records import Attention


class Culprit(NamedTuple):
    place: Place
    attention: int | None  # its number, if it is an attention
    evidence: list[Words]


def culprit(first: Trial, before: Trial, after: Trial) -> Culprit | None:
    """The first attention or norm that moves a token which had not moved when it came in."""

    def moved(old: Tensor, new: Tensor) -> Tensor:
        return distance(old, new).amax(-1) > rounding(first, old) / 10

    index = -1
    for old, new in zip(before.records, after.records, strict=False):
        place = Place(old.name, old.file, old.line)
        if isinstance(old, Attention) and isinstance(new, Attention):
            index += 1
            if (moved(old.weights @ old.v, new.weights @ new.v) & ~moved(old.q, new.q)).any():
                return Culprit(place, index, [])
        elif not isinstance(old, Attention) and not isinstance(new, Attention):
            spans_tokens = old.axes != (old.input.dim() - 1,) and not old.running
            if spans_tokens and (moved(old.normalized, new.normalized) & ~moved(old.input, new.input)).any():
                return Culprit(place, None, [Words("norm_spans", axes=list(old.axes), shape=list(old.input.shape))])
    return None


def suspect(first: Trial, size: int) -> Culprit:
    """Outside attention and norms: the step that pools along an axis of this size, or convolves, if only one does."""
    places = set()
    for step in first.steps:
        if step.name in REDUCTIONS | CONVOLUTIONS and step.has_fractions and not step.fixed and step.place:
            source = step.parents[0].shape
            is_pooling = len(source) == 3 and source.numel() == size * step.shape.numel() and source[-1] in step.shape
            if is_pooling or step.name in CONVOLUTIONS:
                places.add(step.place)
    return Culprit(places.pop() if len(places) == 1 else Place(), None, [Words("outside_attention")])


def dropped_mask(first: Trial, path: str) -> list[Words]:
    """`scores.masked_fill(…)` on a line of its own changes nothing."""
    used = {parent for step in first.steps for parent in step.parents}
    dropped = [step.place for step in first.steps if step.name == "masked_fill" and step not in used]
    return [Words("mask_dropped", line=place.line) for place in dropped if place and place.path == path][:1]


def about_the_mask(first: Trial, found: Culprit, hidden: Tensor) -> list[Words]:
    """What the leaking attention did to the cells that it should have hidden; `hidden` is [batch, query, key]."""
    if found.attention is None:
        return found.evidence
    attention = first.seen.attention[found.attention]
    if dropped := dropped_mask(first, attention.name):
        return dropped
    batch, _, queries, keys = attention.scores.shape
    if hidden.shape[0] not in (1, batch) or hidden.shape[1] not in (1, queries) or hidden.shape[2] != keys:
        return []
    cells = hidden[:, None].expand_as(attention.scores)
    scores, bias, is_hidden = attention.scores[cells], attention.bias[cells], attention.bias < -1e3
    if not attention.bias.any():
        return [Words("mask_missing")]
    if "mul" in attention.steps and not scores.any():
        return [Words("mask_multiplied")]
    for added, key in [(scores, "mask_finite_fill"), (bias, "mask_finite_added")]:
        if len(added) > 1 and added.max() - added.min() < 1e-3 and added.max() > -1e8 and bias.all():
            return [Words(key, fill=float(added[0]))]
    if not is_hidden[cells].any() and is_hidden[~cells].float().mean() > 0.9:
        return [Words("mask_inverted")]
    if is_hidden.any() and not is_hidden[cells].all():
        return [Words("mask_other_cells", hidden=int(is_hidden[cells].sum()), count=int(cells.sum()))]
    return []
