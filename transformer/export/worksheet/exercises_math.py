"""Small whole numbers drawn from a seed, and what the model's own modules make of them."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from transformer.analysis.attention import Projections, attend, given_vectors, step
from transformer.analysis.norms import normalize
from transformer.model.batch import pad
from transformer.model.config import Config
from transformer.model.loss import loss
from transformer.model.network import Transformer
from transformer.model.positions import SinusoidalPositions
from transformer.running.learning import descended
from transformer.running.varying import read_out
from transformer.trace.backward_tape import BackwardTape
from transformer.trace.recorder import Recorder, Tape
from transformer.trace.trace import Trace

Option = TypeVar("Option")

TOKENS = ("a", "b", "c")
WORDS = ("cat", "dog", "bird")
LARGEST_SCORE = 4  # beyond it, the softmax rounds to ones and zeros
SENTENCE_LENGTH = 10
EPSILON = 0.001  # large enough to be written in three decimals
OUTPUT_WEIGHTS = "embedding.weight"


class Dice:
    """Of Python's generator, only `random()` is sure to give the same numbers in every release."""

    def __init__(self, seed: int) -> None:
        self.generator = random.Random(seed)

    def choice(self, options: Sequence[Option]) -> Option:
        return options[int(self.generator.random() * len(options))]

    def matrix(
        self, rows: int, columns: int, entries: Sequence[int], suits: Callable[[Tensor], bool] = lambda _: True
    ) -> Tensor:
        """Drawn again until it suits."""
        while True:
            drawn = [[self.choice(entries) for _ in range(columns)] for _ in range(rows)]
            if suits(matrix := torch.tensor(drawn, dtype=torch.float64)):
                return matrix


class Attention(NamedTuple):
    plain: Trace
    causal: Trace
    padded: Trace  # its last token is filler

    @property
    def unmoved(self) -> list[str]:
        """The tokens whose output the causal mask leaves as it was."""
        outputs = zip(TOKENS, self.plain[step("heads")][0, 0], self.causal[step("heads")][0, 0], strict=True)
        return [token for token, before, after in outputs if before.allclose(after, atol=0.01)]


class Positions(NamedTuple):
    trace: Trace
    asked: list[int]


class Descent(NamedTuple):
    before: Trace  # with its gradients
    after: Trace
    word: int  # the right one
    rate: float


class Exercises(NamedTuple):
    attention: Attention
    positions: Positions
    norms: Trace
    descent: Descent


def draw(seed: int) -> Exercises:
    dice = Dice(seed)
    return Exercises(attention(dice), positions(dice), norms(dice), descent(dice))


def varied(matrix: Tensor) -> bool:
    """No two rows are alike, and no row or column is all zeros."""
    return len(matrix.unique(dim=0)) == len(matrix) and bool(matrix.any(dim=0).all() and matrix.any(dim=1).all())


def attention(dice: Dice) -> Attention:
    """Its scores are small and not symmetric, and the causal mask moves every output that it can."""
    while True:
        x = dice.matrix(len(TOKENS), 2, (-1, 0, 1, 2), varied)
        projections = Projections(*(dice.matrix(2, 2, (-1, 0, 1, 1, 2), varied) for _ in "qkv"))
        plain, causal = attend(TOKENS, x, projections), attend(TOKENS, x, projections, causal=True)
        traces = Attention(plain, causal, attend(TOKENS, x, projections, padding=1))
        scores, values = plain[step("scores")][0, 0], plain[step("v")][0, 0]
        is_telling = varied(scores) and varied(values) and not scores.equal(scores.T) and len(traces.unmoved) == 1
        if is_telling and scores.abs().max() <= LARGEST_SCORE:
            return traces


def positions(dice: Dice) -> Positions:
    """One word, at two places of a sentence."""
    word, middle = dice.matrix(1, 4, range(-2, 4), varied), SENTENCE_LENGTH // 2
    asked = [dice.choice(range(1, middle)), dice.choice(range(middle, SENTENCE_LENGTH))]
    record = Recorder(tape := Tape())
    x = given_vectors(word.repeat(SENTENCE_LENGTH, 1), record, "embedding")
    SinusoidalPositions(Config(0, d_model=x.shape[-1]))(x, pad([[0] * SENTENCE_LENGTH]), record)
    return Positions(Trace(tape.steps), asked)


def norms(dice: Dice) -> Trace:
    """Three samples by four features, in which every mean is whole and no variance is 0."""

    def whole_means(table: Tensor, dim: int) -> bool:
        return bool((table.sum(dim) % table.shape[dim] == 0).all() and (table.amax(dim) > table.amin(dim)).all())

    while True:
        table = torch.cat([dice.matrix(1, 4, range(10), lambda row: whole_means(row, 1)) for _ in range(3)])
        if whole_means(table, 0):
            return normalize(table.tolist(), EPSILON)


def descent(dice: Dice) -> Descent:
    """An output layer alone, which does not yet favour the right word."""
    x = dice.matrix(1, 2, (-1, 1, 2), lambda vector: bool(vector[0, 0] != vector[0, 1]))
    word, rate = dice.choice(range(len(WORDS))), dice.choice((0.1, 0.2, 0.4))
    with torch.device("meta"):
        network = Transformer(Config(len(WORDS), d_model=2, encoder_layers=0, decoder_layers=0))
    with torch.inference_mode(False), torch.enable_grad():
        while True:
            network.embedding.weight = nn.Parameter(dice.matrix(len(WORDS), 2, (-1, 0, 1), varied))
            before = _scored(network, x, word, BackwardTape())
            if 0.1 < before["probabilities"][0, 0, word] < 0.4:
                return Descent(before, _scored(descended(network, before, rate), x, word, Tape()), word, rate)


def _scored(network: Transformer, x: Tensor, word: int, tape: Tape) -> Trace:
    record = Recorder(tape)
    probabilities = read_out(network, given_vectors(x, record), True, record)
    loss(tape.earlier("logits"), probabilities, [0], [word], record)
    if isinstance(tape, BackwardTape):
        tape.go_back(dict(network.named_parameters()))
    return Trace(tape.steps, network)
