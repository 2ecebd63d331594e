"""Five experiments on a batch of sentences, at one norm of a trained model."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.analysis.moved import Moved
from transformer.model.batch import pad
from transformer.model.network import Transformer
from transformer.running.batches import with_own_norms
from transformer.trace.address import Address
from transformer.trace.operations import Normalize, Operation
from transformer.trace.recorder import Recorder
from transformer.trace.trace import Trace


class Sentence(NamedTuple):
    source: tuple[int, ...]
    target: tuple[int, ...]


class Enough(Exception):
    """Ends a pass whose rest nobody will look at."""


class Keeper:
    """Keeps one norm's output, and ends the pass there."""

    def __init__(self, norm: Address) -> None:
        self.norm = norm
        self.kept = torch.empty(0)

    def hear(self, address: Address, value: Tensor, operation: Operation) -> Tensor:
        if address == self.norm.beside("output"):
            self.kept = value
            raise Enough
        return value


def norms_of(trace: Trace) -> list[Address]:
    return [step.address.beside("") for step in trace.steps.values() if isinstance(step.operation, Normalize)]


@torch.inference_mode()
def observe(network: Transformer, batch: Sequence[Sentence], norm: Address, padding: int = 0) -> Tensor:
    """The pass of `Model.run_batch`, as far as this norm."""
    keeper = Keeper(norm)
    with suppress(Enough):
        sources, targets = zip(*batch, strict=True)
        network(pad(sources, padding), pad(targets, padding), Recorder(keeper))
    return keeper.kept


def in_decoder(norm: Address) -> Address:
    return norm._replace(stack="decoder")


def experiments(
    network: Transformer, batch: Sequence[Sentence], stand_in: Sentence, norm: Address, padding: int
) -> dict[str, Moved]:
    """How the output of `batch[0]` moves, [token, feature]. `stand_in` takes the place of the first batch-mate."""
    mine, *mates = batch
    length = len(mine.source if norm.stack == "encoder" else mine.target)
    training = with_own_norms(network, training=True)
    baseline = observe(training, batch, norm)

    def moved(after: Tensor) -> Moved:
        return Moved(baseline[0, :length], after[0, :length])

    # The last target token becomes the end token. The causal mask hides it from all before it.
    altered = mine._replace(target=(*mine.target[:-1], mine.source[-1]))
    before, after = (observe(training, [first, *mates], in_decoder(norm)) for first in (mine, altered))
    return {
        "mate": moved(observe(training, [mine, stand_in, *mates[1:]], norm)),
        "padding_left_out": moved(observe(training, batch, norm, padding)),
        "padding_counted": moved(observe(with_own_norms(network, True, count_padding=True), batch, norm, padding)),
        "inference": moved(observe(network, batch, norm)),
        "future": Moved(*(each[0, : max(len(mine.target) - 1, 1)] for each in (before, after))),
    }
