"""Ways to choose tokens, given anything that scores the next one."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from numbers import Integral, Real

import torch
from torch import Tensor

from transformer.errors import InputError

Predict = Callable[[Sequence[int]], Tensor]  # prefix → log-probabilities of the next token
PredictMany = Callable[[Sequence[Sequence[int]]], Tensor]  # likewise for a batch of prefixes

MAX_BEAMS = 32


def require(name: str, value: object, low: float, high: float, whole: bool = False) -> None:
    if not isinstance(value, Integral if whole else Real) or not low <= float(value) <= high:
        raise InputError("whole_range" if whole else "range", name=name, value=value, low=low, high=high)


@dataclass(frozen=True)
class Sampling:
    """The default, temperature 0, is greedy: always the likeliest token."""

    temperature: float = 0.0
    top_k: int | None = None
    top_p: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        require("temperature", self.temperature, 0, 100)
        require("top_p", self.top_p, 0, 1)
        require("seed", self.seed, 0, 2**32 - 1, whole=True)
        if self.top_k is not None:
            require("top_k", self.top_k, 1, 1_000_000, whole=True)

    def reshape(self, log_probabilities: Tensor) -> Tensor:
        """The distribution that is drawn from: temperature first, then top-k, then top-p."""
        if self.temperature == 0:
            return torch.zeros_like(log_probabilities).index_fill(0, log_probabilities.argmax(), 1)
        ranked, order = log_probabilities.double().sort(descending=True, stable=True)
        kept = ((ranked - ranked[0]) / self.temperature)[: self.top_k].softmax(dim=0)
        kept = kept[: int((kept.cumsum(dim=0) < self.top_p).sum()) + 1]  # the fewest that reach top_p
        return torch.zeros_like(log_probabilities).index_copy(0, order[: len(kept)], (kept / kept.sum()).float())


GREEDY = Sampling()


def sample(
    predict: Predict, prefix: Sequence[int], ends: Collection[int], limit: int, sampling: Sampling = GREEDY
) -> list[int]:
    """Up to `limit` new tokens. An end token stops it, and is the last of them."""
    generator = torch.Generator().manual_seed(sampling.seed)
    chosen: list[int] = []
    while len(chosen) < limit and not (chosen and chosen[-1] in ends):
        scores = predict([*prefix, *chosen])
        if not scores.max().isfinite():  # an edit overflowed: there is nothing to choose from
            break
        greedy = sampling.temperature == 0
        chosen.append(int(scores.argmax() if greedy else sampling.reshape(scores).multinomial(1, generator=generator)))
    return chosen


@dataclass(frozen=True)
class Branch:
    tokens: tuple[int, ...]
    score: float  # the sum of its tokens' log-probabilities
    kept: bool = True


@dataclass(frozen=True)
class BeamSearch:
    best: Branch
    rounds: list[list[Branch]]  # the branches that each round weighed, best first


def beam_search(
    predict: PredictMany, prefix: Sequence[int], ends: Collection[int], limit: int, width: int
) -> BeamSearch:
    """Keeps the `width` likeliest continuations in each round. There is no length penalty."""
    growing, finished = [Branch((), 0.0)], list[Branch]()
    rounds: list[list[Branch]] = []
    while growing and len(rounds) < limit:
        options = []
        for branch, scores in zip(growing, predict([[*prefix, *each.tokens] for each in growing]), strict=True):
            best = scores.topk(min(width, len(scores)))
            for score, token in zip(best.values.tolist(), best.indices.tolist(), strict=True):
                options.append((branch.score + score, (*branch.tokens, token)))
        options.sort(key=lambda option: -option[0])
        rounds.append([Branch(tokens, score, rank < width) for rank, (score, tokens) in enumerate(options)])
        finished += [branch for branch in rounds[-1] if branch.kept and branch.tokens[-1] in ends]
        growing = [branch for branch in rounds[-1] if branch.kept and branch.tokens[-1] not in ends]
        if growing and any(branch.score >= growing[0].score for branch in finished):
            break  # scores only fall, so no growing branch can win any more
    return BeamSearch(max(finished + growing, key=lambda branch: branch.score), rounds)
