"""What a model's norms do with a batch in training mode: their statistics, and how far they move the output."""

import random
from collections.abc import Sequence

import pandas as pd
import torch
from torch import Tensor

from transformer.model.batch import Batch, pad
from transformer.model.network import Transformer
from transformer.running.batches import with_own_norms
from transformer.running.model import Model
from transformer.topics.compare.translations_math import TURNS, Translation
from transformer.trace.address import Address
from transformer.trace.operations import Operation
from transformer.trace.recorder import Recorder

LARGEST_BATCH, MOST_TOKENS = 16, 2048
QUANTILES = {"low": 0.05, "median": 0.5, "high": 0.95}

Sample = tuple[Translation, ...]


def samples(translated: Sequence[Sequence[Translation]]) -> list[Sample]:
    """For each model, the same few sentences, drawn at random. Their number is a power of two, so batches are equal."""
    count = len(translated[0])
    drawn = random.Random(0).sample(range(count), min(LARGEST_BATCH, 1 << count.bit_length() - 1))
    lengths = [max(max(len(each[row].source_ids), len(each[row].target_ids)) for each in translated) for row in drawn]
    size = len(drawn)
    while size * max(lengths[:size]) > MOST_TOKENS:
        size //= 2
    return [tuple(each[row] for row in drawn[:size]) for each in translated]


def _padded(sample: Sample) -> tuple[Batch, Batch]:
    return pad([each.source_ids for each in sample]), pad([each.target_ids for each in sample])


def _predictions(network: Transformer, sample: Sample) -> list[Tensor]:
    """For each sentence, [token, vocabulary]: the next token's probabilities, after each token of its translation."""
    logits = network(*_padded(sample))
    return [logits[row, : len(each.target_ids)].softmax(dim=-1) for row, each in enumerate(sample)]


@torch.inference_mode()
def movement(model: Model, sample: Sample) -> dict[int, float]:
    """By batch size: the share of probability that goes to other tokens than at inference, averaged over tokens."""
    training, moved = with_own_norms(model.network, training=True), {}
    with TURNS:
        at_inference = _predictions(model.network, sample)
        for size in (len(sample) >> halvings for halvings in range(len(sample).bit_length())):
            batches = (sample[start : start + size] for start in range(0, len(sample), size))
            in_training = (each for batch in batches for each in _predictions(training, batch))
            distances = [(new - old).abs().sum(dim=-1) / 2 for new, old in zip(in_training, at_inference, strict=True)]
            moved[size] = torch.cat(distances).mean().item()
    return moved


class StatisticsKeeper:
    """Keeps only the means and variances of a pass. RMSNorm has neither, but a mean square."""

    def __init__(self) -> None:
        self.kept: dict[Address, Tensor] = {}

    def hear(self, address: Address, value: Tensor, operation: Operation) -> Tensor:
        if address.norm and address.role in ("mean", "variance", "mean_square") and not address.normed_role:
            self.kept[address] = value
        return value


@torch.inference_mode()
def statistics(model: Model, sample: Sample) -> pd.DataFrame:
    """A row for each norm and statistic, in the order computed, with the quantiles of its values in one batch."""
    keeper, (source, target) = StatisticsKeeper(), _padded(sample)
    with TURNS:
        with_own_norms(model.network, training=True)(source, target, Recorder(keeper))
    rows = []
    for address, value in keeper.kept.items():
        is_by_token = value.shape[-1] == 1  # [batch, token, 1]; BatchNorm's is [1, 1, feature]
        values = value[(source if address.stack == "encoder" else target).real] if is_by_token else value
        quantiles = {name: values.quantile(share).item() for name, share in QUANTILES.items()}
        rows.append({"norm": address.beside("").name, "statistic": address.role, **quantiles})
    return pd.DataFrame(rows)
