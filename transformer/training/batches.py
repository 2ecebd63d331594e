"""Groups examples of similar length, so that little work goes on padding."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor
from torch.nn import functional

from transformer.model.batch import pad
from transformer.model.network import Transformer

IGNORED = -100


class Example(NamedTuple):
    source: list[int]  # ends with </s>
    target: list[int]  # starts with <s> and ends with </s>


def length_batches(examples: Sequence[Example], batch_tokens: int, seed: int) -> list[list[Example]]:
    """Shuffled batches of about `batch_tokens` tokens. Their number does not depend on the seed."""
    generator = random.Random(seed)
    shuffled = generator.sample(examples, len(examples))
    batches: list[list[Example]] = []
    room = 0
    for example in sorted(shuffled, key=lambda each: (len(each.target) // 2, len(each.source), len(each.target))):
        if room <= 0:
            batches.append([])
            room = batch_tokens
        batches[-1].append(example)
        room -= len(example.source) + len(example.target) - 1
    generator.shuffle(batches)
    return batches


def teacher_forced(network: Transformer, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
    """The logits at every real target position, and the true next token at each."""
    fed = pad([example.target[:-1] for example in batch])
    expected = pad([example.target[1:] for example in batch])
    logits = network(pad([example.source for example in batch]), fed)
    return logits.flatten(0, 1), expected.ids.masked_fill(~expected.real, IGNORED).flatten()


def losses(logits: Tensor, expected: Tensor, smoothing: float = 0.0) -> tuple[Tensor, Tensor]:
    """Mean cross-entropy a token: plain, to report, and label-smoothed, to learn from."""
    log_probabilities = logits.log_softmax(dim=-1)
    plain = functional.nll_loss(log_probabilities, expected, ignore_index=IGNORED)
    uniform = -log_probabilities.sum(dim=-1)[expected != IGNORED].mean() / logits.shape[-1]
    return plain, (1 - smoothing) * plain + smoothing * uniform
