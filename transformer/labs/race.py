"""Two tiny Transformers, alike but for the norm, learn to reverse a sequence."""

import threading
import time
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from transformer.decoding import require
from transformer.labs.bounds import Slots, seeded
from transformer.model.batch import Batch
from transformer.model.config import Config
from transformer.model.network import Transformer

SYMBOLS, LENGTH = 6, 4  # easy enough to get somewhere in seconds, even with batches of one
STEPS, STEPS_PER_POINT = 400, 25
MAX_SECONDS = 60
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
    """Both start from the same weights and see the same batches."""

    def __init__(self, settings: Settings, steps: int = STEPS) -> None:
        self.settings, self.steps = settings, steps
        self.points: list[Point] = []
        self.running = False
        self.stopping = threading.Event()

    def start(self) -> None:
        """Runs in the background, if the server has room for another race."""

        def run_and_leave() -> None:
            try:
                self.run()
            finally:
                SLOTS.free.release()
                self.running = False

        SLOTS.take()
        self.running = True
        threading.Thread(target=run_and_leave, daemon=True).start()

    def run(self) -> None:
        settings, deadline = self.settings, time.monotonic() + MAX_SECONDS
        networks = {}
        for norm in ("layer", "batch"):
            with seeded(settings.seed):
                networks[norm] = Transformer(Config(SYMBOLS + 1, 32, 2, 64, 1, 1, dropout=0, norm=norm))
        optimizers = {
            norm: torch.optim.Adam(each.parameters(), settings.learning_rate, fused=True)
            for norm, each in networks.items()
        }
        generator = torch.Generator().manual_seed(settings.seed)
        unseen = torch.randint(SYMBOLS, (UNSEEN_SEQUENCES, LENGTH), generator=generator)

        for step in range(STEPS_PER_POINT, self.steps + 1, STEPS_PER_POINT):
            batches = torch.randint(SYMBOLS, (STEPS_PER_POINT, settings.batch_size, LENGTH), generator=generator)
            self.points += [
                Point(norm, step, *train(networks[norm], optimizers[norm], batches, unseen)) for norm in networks
            ]
            if self.stopping.is_set() or time.monotonic() > deadline:
                return

    def verdict(self) -> str:
        """The norm whose inference accuracy ended clearly higher, or "tie"."""
        layer, batch = (point.inference_accuracy for point in self.points[-2:])
        return "tie" if abs(layer - batch) < CLEAR_LEAD else "layer" if layer > batch else "batch"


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
