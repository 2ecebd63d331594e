"""Two tiny Transformers, alike but for the norm, learn to reverse a sequence."""

import threading
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from transformer.analysis.bounds import Slots, seeded
from transformer.model.batch import Batch
from transformer.model.config import Config
from transformer.model.network import Transformer
from transformer.running.decoding import require

SYMBOLS, LENGTH = 6, 4  # easy enough to get somewhere in seconds, even with batches of one
STEPS, STEPS_PER_POINT = 400, 25
MAX_BATCH = 64
UNSEEN_SEQUENCES = 128
CLEAR_LEAD = 0.05

SLOTS = Slots(2)


class Point(NamedTuple):
    norm: str
    step: int
    loss: float
    training_accuracy: float  # on the batches since the last point, as they were trained on
    inference_accuracy: float  # on fresh sequences, in inference mode


@dataclass(frozen=True)
class Settings:
    batch_size: int = 32
    learning_rate: float = 3e-3
    seed: int = 0

    def __post_init__(self) -> None:
        require("batch_size", self.batch_size, 1, MAX_BATCH, whole=True)
        require("learning_rate", self.learning_rate, 0, 1)
        require("seed", self.seed, 0, 2**32 - 1, whole=True)


def attempt(network: Transformer, sequences: Tensor) -> tuple[Tensor, float]:
    """Loss and the share of tokens right, with the true earlier tokens fed to the decoder."""
    expected = sequences.flip(1)
    fed = torch.cat([torch.full_like(expected[:, :1], SYMBOLS), expected[:, :-1]], dim=1)
    real = torch.ones_like(sequences, dtype=torch.bool)
    logits = network(Batch(sequences, real), Batch(fed, real))
    return cross_entropy(logits.flatten(0, 1), expected.flatten()), (
        logits.argmax(dim=-1) == expected
    ).float().mean().item()


class Race:
    """Both start from the same weights and see the same batches. It trains only while it is asked to go on."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.points: list[Point] = []
        self.working = threading.Lock()
        self.networks = {}
        for norm in ("layer", "batch"):
            with seeded(settings.seed):
                self.networks[norm] = Transformer(Config(SYMBOLS + 1, 32, 2, 64, 1, 1, dropout=0, norm=norm))
        self.optimizers = {
            norm: torch.optim.Adam(each.parameters(), settings.learning_rate, fused=True)
            for norm, each in self.networks.items()
        }
        self.generator = torch.Generator().manual_seed(settings.seed)
        self.unseen = torch.randint(SYMBOLS, (UNSEEN_SEQUENCES, LENGTH), generator=self.generator)

    @property
    def step(self) -> int:
        return self.points[-1].step if self.points else 0

    def go_on(self) -> None:
        """Trains both up to their next point."""
        with SLOTS.held(), self.working:
            shape = (STEPS_PER_POINT, self.settings.batch_size, LENGTH)
            batches, step = torch.randint(SYMBOLS, shape, generator=self.generator), self.step + STEPS_PER_POINT
            self.points += [
                Point(norm, step, *train(network, self.optimizers[norm], batches, self.unseen))
                for norm, network in self.networks.items()
            ]


def verdict(layer: Point, batch: Point) -> str:
    """The norm whose inference accuracy is clearly higher, or "tie"."""
    lead = layer.inference_accuracy - batch.inference_accuracy
    return "tie" if abs(lead) < CLEAR_LEAD else "layer" if lead > 0 else "batch"


def train(
    network: Transformer, optimizer: torch.optim.Optimizer, batches: Tensor, unseen: Tensor
) -> tuple[float, float, float]:
    network.train()
    results = []
    for sequences in batches:
        loss, accuracy = attempt(network, sequences)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        results.append((loss.item(), accuracy))
    mean_loss, mean_accuracy = torch.tensor(results).mean(dim=0).tolist()
    with torch.no_grad():
        return mean_loss, mean_accuracy, attempt(network.eval(), unseen)[1]
