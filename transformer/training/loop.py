"""The training loop. Stopped and resumed, it ends with the same weights as in one go."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from transformer.model.network import Transformer
from transformer.training.batches import IGNORED, Example, length_batches, losses, teacher_forced
from transformer.training.muon import Muon


@dataclass(frozen=True)
class Recipe:
    epochs: int = 16
    batch_tokens: int = 4000
    learning_rate: float = 4e-3
    weight_decay: float = 0.1
    label_smoothing: float = 0.1
    warm_up: float = 0.03  # the share of all steps
    seed: int = 0


class Trainer:
    def __init__(
        self, network: Transformer, training: Sequence[Example], validation: Sequence[Example], recipe: Recipe
    ) -> None:
        self.network, self.training, self.validation, self.recipe = network, training, validation, recipe
        self.steps_per_epoch = len(length_batches(training, recipe.batch_tokens, recipe.seed))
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
        recipe = self.recipe
        while self.step < self.total_steps:
            epoch, done = divmod(self.step, self.steps_per_epoch)
            for batch in length_batches(self.training, recipe.batch_tokens, recipe.seed * 1000 + epoch)[done:]:
                self.training_losses.append(self.learn_from(batch))
                if self.epoch_ended:
                    self.log_epoch(epoch + 1)
                yield self.training_losses[-1]

    def learning_rate(self) -> float:
        """Rises in a straight line during the warm-up, then falls in one to 0."""
        progress = (self.step + 0.5) / self.total_steps
        warm_up = self.recipe.warm_up
        return self.recipe.learning_rate * min(progress / warm_up, (1 - progress) / (1 - warm_up))

    def learn_from(self, batch: Sequence[Example]) -> float:
        self.network.train().zero_grad()
        plain, smoothed = losses(*teacher_forced(self.network, batch), self.recipe.label_smoothing)
        smoothed.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = self.learning_rate()
            optimizer.step()
        return plain.item()

    @torch.no_grad()
    def validation_loss(self) -> float:
        self.network.eval()
        summed, tokens = 0.0, 0
        for batch in length_batches(self.validation, self.recipe.batch_tokens, seed=0):
            logits, expected = teacher_forced(self.network, batch)
            count = int((expected != IGNORED).sum())
            summed += losses(logits, expected)[0].item() * count
            tokens += count
        return summed / tokens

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

    def save(self, path: Path) -> None:
        state = {
            "network": self.network.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "random": torch.get_rng_state(),
            "training_losses": self.training_losses,
            "log": self.log,
        }
        unfinished = path.with_suffix(".partial")  # an interruption must not leave half a checkpoint
        torch.save(state, unfinished)
        unfinished.replace(path)

    def resume(self, path: Path) -> None:
        state = torch.load(path, weights_only=True)
        self.network.load_state_dict(state["network"])
        for optimizer, saved in zip(self.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        torch.set_rng_state(state["random"])
        self.training_losses, self.log = state["training_losses"], state["log"]
