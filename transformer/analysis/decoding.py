"""Other paths that the decoder could have taken, and what its masks keep from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from transformer.analysis.what_if import token_log_probabilities
from transformer.model.batch import pad
from transformer.running.decoding import BeamSearch, beam_search
from transformer.running.model import Model, record, record_batch
from transformer.running.predictor import Predictor
from transformer.trace.address import attention_step
from transformer.trace.trace import Trace


def search(model: Model, text: str, width: int) -> BeamSearch:
    source, given = model.read(text)
    return beam_search(
        Predictor(model.network, source.ids).many, given.ids, model.vocabulary.ends, model.room(source, given), width
    )


def token_losses(trace: Trace) -> Tensor:
    """−ln of the probability of each target token, given the true ones before it."""
    return -token_log_probabilities(trace["logits"], trace)


def parting(first: Sequence[int], second: Sequence[int]) -> int | None:
    """The first place at which two sequences differ, if any that both have."""
    return next((place for place, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), None)


@dataclass(frozen=True)
class MaskStudy:
    short: int  # how many tokens the padded sentence has
    causal: Tensor  # [query, key]
    padding: Tensor  # of the full and the shortened sentence: [2, key]
    weights: dict[str, Tensor]  # "masked" and "lifted": the first layer's mean over heads, [query, key]
    leak: dict[str, float]  # the most that an earlier position's logits move when the last token changes


def study_masks(model: Model, source: Sequence[int], target: Sequence[int]) -> MaskStudy:
    short = (len(target) + 1) // 2
    batch = record_batch(model.network, pad([source] * 2) if source else None, pad([target, target[:short]]))
    altered = [*target[:-1], (target[-1] + 1) % model.config.vocab_size]
    weights, leak = {}, {}
    for name, edits in (("masked", {}), ("lifted", {"decoder.causal_mask": torch.ones_like})):
        before, after = (record(model.network, source, each, edits) for each in (target, altered))
        weights[name] = before[attention_step("decoder", 0)].value[0].mean(dim=0)
        moved = (after["logits"].value - before["logits"].value)[0, :-1].abs()
        leak[name] = moved.max().item() if moved.numel() else 0.0
    return MaskStudy(short, batch["decoder.causal_mask"].value[0], batch["decoder.padding_mask"].value, weights, leak)
