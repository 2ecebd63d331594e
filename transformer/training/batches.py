"""Which examples share a batch, and the loss of one."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from transformer.model.batch import Batch, pad
from transformer.model.layers import Memory
from transformer.model.masks import Masks
from transformer.model.network import Transformer
from transformer.training.examples import Example, Examples, Numbers


def length_batches(examples: Examples, batch_tokens: int, generator: np.random.Generator) -> list[Numbers]:
    """Batches of similar length, so that little work goes on padding. Their number does not depend on chance."""
    source, target = examples.source_lengths, examples.target_lengths
    order = np.lexsort((generator.random(len(examples)), target, source, target // 2))
    sizes = (source + target)[order]
    batch_of = (sizes.cumsum() - sizes) // batch_tokens
    batches = np.split(order, np.flatnonzero(np.diff(batch_of)) + 1)
    return [batches[number] for number in generator.permutation(len(batches))]


def dealt_at_random(batches: Sequence[Numbers], generator: np.random.Generator) -> list[Numbers]:
    """The same examples in as many batches, whatever their lengths."""
    return np.array_split(generator.permutation(np.concatenate(batches)), len(batches)) if batches else []


def teacher_forced(network: Transformer, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
    """The decoder's last vector at every real target position, and the true next token at each."""
    device = network.embedding.weight.device

    def padded(sentences: list[list[int]]) -> Batch:
        return Batch(*(each.to(device) for each in pad(sentences)))

    fed = padded([example.target[:-1] for example in batch])
    last = network.decode(fed, network.encode(padded([example.source for example in batch])))
    return last.vectors[fed.real], torch.tensor([token for each in batch for token in each.target[1:]]).to(device)


def logits_of(network: Transformer, vectors: Tensor) -> Tensor:
    """[position, d_model] → [position, vocabulary]"""
    real = torch.ones_like(vectors[None, :, 0], dtype=torch.bool)
    return network.logits(Memory(vectors[None], Masks(real))).squeeze(0)


@torch.no_grad()
def loss_and_gradient(logits: Tensor, expected: Tensor, smoothing: float) -> tuple[Tensor, Tensor]:
    """The summed cross-entropy, to report, and p − y, the gradient of its label-smoothed form at the logits.

    Written out, this takes a third of the passes over the logits that autograd would make.
    """
    gradient = logits.softmax(dim=-1, dtype=torch.float32)
    right = gradient.gather(1, expected[:, None])
    gradient.scatter_(1, expected[:, None], right - (1 - smoothing)).sub_(smoothing / logits.shape[-1])
    return -right.clamp(min=1e-30).log().sum(), gradient


@torch.no_grad()
def mean_loss(network: Transformer, examples: Examples, batches: Sequence[Numbers]) -> float:
    """Cross-entropy a token, over all the batches, in whichever mode the network is in."""
    summed, tokens = 0.0, 0
    for batch in batches:
        vectors, expected = teacher_forced(network, examples.take(batch))
        summed += functional.cross_entropy(logits_of(network, vectors), expected, reduction="sum").item()
        tokens += len(expected)
    return summed / tokens
