"""The training loop. Stopped and resumed, it ends with the same weights as in one go."""

import random
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor

from transformer.model.network import Transformer
from transformer.training.batches import (
    dealt_at_random,
    length_batches,
    logits_of,
    loss_and_gradient,
    mean_loss,
    teacher_forced,
)
from transformer.training.examples import Examples, Numbers
from transformer.training.muon import Muon

POSITIONS_AT_ONCE = 512


@dataclass(frozen=True)
class Recipe:
    epochs: int = 16
    batch_tokens: int = 4000
    learning_rate: float = 4e-3
    weight_decay: float = 0.1
    label_smoothing: float = 0.1
    warm_up: float = 0.03  # the share of all steps
    # Sorted batches are fast, but BatchNorm learns to read a sentence's length from its batch-mates. Random batches
    # in this closing share of the steps make it unlearn that.
    random_batches: float = 0.1
    bfloat16: bool = False  # for the matrix products; the weights stay float32
    seed: int = 0


class Trainer:
    def __init__(self, network: Transformer, training: Examples, validation: Examples, recipe: Recipe) -> None:
        self.network, self.training, self.validation, self.recipe = network, training, validation, recipe
        self.steps_per_epoch = len(length_batches(training, recipe.batch_tokens, np.random.default_rng(0)))
        self.total_steps = recipe.epochs * self.steps_per_epoch
        self.training_losses: list[float] = []  # one for each step taken
        self.log: list[dict[str, float]] = []  # one row for each epoch

        named = list(network.named_parameters())
        matrices = {name: weight for name, weight in named if weight.ndim == 2 and ".layers." in name}
        others = [weight for name, weight in named if name not in matrices]
        self.optimizers = [
            Muon(matrices.values(), recipe.learning_rate, recipe.weight_decay),
            torch.optim.AdamW(others, recipe.learning_rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        ]

    @property
    def step(self) -> int:
        return len(self.training_losses)

    @property
    def epoch_ended(self) -> bool:
        return self.step % self.steps_per_epoch == 0

    def steps(self) -> Iterator[float]:
        """Takes the remaining steps, yielding the loss of each."""
        while self.step < self.total_steps:
            epoch, done = divmod(self.step, self.steps_per_epoch)
            for batch in self.batches(epoch)[done:]:
                self.training_losses.append(self.learn_from(batch))
                if self.epoch_ended:
                    self.log_epoch(epoch + 1)
                yield self.training_losses[-1]

    def batches(self, epoch: int) -> list[Numbers]:
        generator = np.random.default_rng([self.recipe.seed, epoch])
        batches = length_batches(self.training, self.recipe.batch_tokens, generator)
        first_random = round((1 - self.recipe.random_batches) * self.total_steps)
        still_sorted = max(0, first_random - epoch * self.steps_per_epoch)
        return batches[:still_sorted] + dealt_at_random(batches[still_sorted:], generator)

    def learning_rate(self) -> float:
        """Rises in a straight line during the warm-up, then falls in one to 0."""
        progress = (self.step + 0.5) / self.total_steps
        warm_up = self.recipe.warm_up
        return self.recipe.learning_rate * min(progress / warm_up, (1 - progress) / (1 - warm_up))

    def learn_from(self, batch: Numbers) -> float:
        seed = self.recipe.seed + self.step * 1_000_003  # chance depends on the step alone, so resuming repeats it
        torch.manual_seed(seed)
        examples = self.training.take(batch, variation=random.Random(seed))
        self.network.train().zero_grad()
        with self.precision():
            vectors, expected = teacher_forced(self.network, examples)
        loss, gradient = self.through_output_layer(vectors.detach(), expected)
        vectors.backward(gradient)

        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = self.learning_rate()
            with self.precision():
                optimizer.step()
        return loss

    def through_output_layer(self, vectors: Tensor, expected: Tensor) -> tuple[float, Tensor]:
        """The loss, and its gradient at `vectors`. Taken in slices, the logits stay in the processor's cache."""
        loss, gradients = vectors.new_zeros(()), []
        for part, wanted in zip(vectors.split(POSITIONS_AT_ONCE), expected.split(POSITIONS_AT_ONCE), strict=True):
            with self.precision():
                logits = logits_of(self.network, part.requires_grad_())
            summed, gradient = loss_and_gradient(logits, wanted, self.recipe.label_smoothing)
            logits.backward(gradient.div_(len(expected)))
            loss += summed / len(expected)
            gradients.append(cast(Tensor, part.grad))
        return loss.item(), torch.cat(gradients)

    def precision(self) -> AbstractContextManager[object]:
        device = self.network.embedding.weight.device
        return torch.autocast(device.type, torch.bfloat16) if self.recipe.bfloat16 else nullcontext()

    def validation_loss(self) -> float:
        batches = length_batches(self.validation, self.recipe.batch_tokens, np.random.default_rng(0))
        return mean_loss(self.network.eval(), self.validation, batches)

    def log_epoch(self, epoch: int) -> None:
        training_loss = sum(self.training_losses[-self.steps_per_epoch :]) / self.steps_per_epoch
        self.log.append(
            {
                "epoch": epoch,
                "step": self.step,
                "training_loss": training_loss,
                "validation_loss": self.validation_loss(),
            }
        )

    def state(self) -> dict[str, Any]:
        return {
            "network": self.network.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "training_losses": self.training_losses,
            "log": self.log,
        }

    def resume(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        for optimizer, saved in zip(self.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        self.training_losses, self.log = state["training_losses"], state["log"]
