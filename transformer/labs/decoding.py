"""Other paths that the decoder could have taken, and what its masks keep from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from transformer.decoding import GREEDY, BeamSearch, Sampling, beam_search, sample
from transformer.labs.what_if import token_log_probabilities
from transformer.model.batch import pad
from transformer.predictor import Predictor
from transformer.run import Model, record, record_batch
from transformer.trace.transcript import TextRecording, attention_step


@dataclass(frozen=True)
class Path:
    given: list[int]
    tokens: list[int]
    log_probabilities: Tensor  # of every candidate at each of `tokens`: [token, vocabulary]


def follow(model: Model, text: str, picked: Sequence[int] = (), sampling: Sampling = GREEDY) -> Path:
    """Writes `picked` first, and lets the model go on from there."""
    source, given = model.read(text)
    tokens = list(picked)
    if not (tokens and tokens[-1] in model.vocabulary.ends):
        predict, room = Predictor(model.network, source.ids), model.room(source, given) - len(tokens)
        tokens += sample(predict, given.ids + tokens, model.vocabulary.ends, room, sampling)
    logits = model.network(pad([source.ids]) if source else None, pad([given.ids + tokens[:-1]]))
    return Path(given.ids, tokens, logits[0, len(given) - 1 :].log_softmax(dim=-1))


def search(model: Model, text: str, width: int) -> BeamSearch:
    source, given = model.read(text)
    return beam_search(
        Predictor(model.network, source.ids), given.ids, model.vocabulary.ends, model.room(source, given), width
    )


def token_losses(trace: TextRecording) -> Tensor:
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
