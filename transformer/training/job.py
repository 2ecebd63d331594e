"""One training job: pairs in, model folder out, with a checkpoint to resume from in between."""

import hashlib
import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd
import torch

from transformer.checkpoints import files
from transformer.checkpoints.folder import LOSSES, own_vocabulary, save_model, save_snapshot
from transformer.model.config import Config
from transformer.model.network import Transformer
from transformer.trace.files import write_whole
from transformer.training.corpus import Pair, hold_out
from transformer.training.examples import Examples, spelled
from transformer.training.loop import Recipe, Trainer
from transformer.training.vocabulary import learn_vocabulary
from transformer.training.workspace import Workspace

SECONDS_BETWEEN_CHECKPOINTS = 20
FEWEST_STEPS_PER_EPOCH = 50
SMALLEST_BATCH = 256
SNAPSHOT_RATIO = 2.5

Progress = Callable[[Sequence[Any], str], Iterable[Any]]  # wraps the items of a named stage


@dataclass(frozen=True)
class Plan:
    """All that decides a job's result, beside its pairs."""

    config: Config  # its vocab_size is an upper bound: a small corpus yields fewer tokens
    recipe: Recipe
    spelling: str = "plain"
    snapshots: int = 0


def snapshot_steps(count: int, total_steps: int) -> list[int]:
    """Step 0, and then ever further apart, since most of the change comes early."""
    later = {round(total_steps / SNAPSHOT_RATIO**power) for power in range(1, count)}
    return sorted({0} | later) if count else []


class Job:
    def __init__(
        self,
        pairs: list[Pair],
        held_out: list[Pair] | None,
        workspace: Workspace,
        plan: Plan,
        overwrite: bool = False,
        device: torch.device | str = "cpu",
        progress: Progress = lambda items, stage: items,
    ) -> None:
        config, recipe = plan.config, plan.recipe
        files.outline(config)
        if held_out is None:
            pairs, held_out = hold_out(pairs, recipe.seed)
        self.held_out, self.workspace = held_out, workspace
        self.fingerprint = _fingerprint(pairs, held_out, plan)
        earlier = workspace.earlier_work(self.fingerprint, overwrite)

        sentences = spelled(progress(pairs, "spelling"), plan.spelling)
        tokenizer = earlier[0] if earlier else learn_vocabulary(progress(sentences, "vocabulary"), config.vocab_size)
        self.vocabulary = own_vocabulary(tokenizer, plan.spelling, folds_case=True)
        training = Examples(pairs, progress(sentences, "encoding"), self.vocabulary, config.max_positions)
        validation = Examples(held_out, spelled(held_out, plan.spelling), self.vocabulary, config.max_positions)
        tokens = 2 * len(training.ids)
        batch_tokens = min(recipe.batch_tokens, max(SMALLEST_BATCH, tokens // FEWEST_STEPS_PER_EPOCH))

        torch.manual_seed(recipe.seed)
        network = Transformer(replace(config, vocab_size=tokenizer.get_vocab_size())).to(device)
        self.trainer = Trainer(network, training, validation, replace(recipe, batch_tokens=batch_tokens))
        self.snapshot_steps = snapshot_steps(plan.snapshots, self.trainer.total_steps)
        if earlier:
            self.trainer.resume(earlier[1])
        else:
            workspace.start_afresh()

    def steps(self) -> Iterator[float]:
        """Trains, yielding each step's loss, and then writes the model folder."""
        saved = time.monotonic()
        self._keep_snapshot()
        for loss in self.trainer.steps():
            self._keep_snapshot()
            if time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS or self.trainer.epoch_ended:
                self.workspace.save(self.fingerprint, self.vocabulary.tokenizer, self.trainer.state())
                saved = time.monotonic()
            yield loss
        self._write_model()
        self.workspace.publish()

    def _keep_snapshot(self) -> None:
        if self.trainer.step in self.snapshot_steps:
            save_snapshot(self.workspace.model, self.trainer.network, self.trainer.step)

    def _write_model(self) -> None:
        trainer, folder = self.trainer, self.workspace.model
        save_model(folder, trainer.network, self.vocabulary)
        log = pd.DataFrame(trainer.log).round(4)
        write_whole(folder / "log.csv", log.to_csv(index=False, lineterminator="\n").encode())
        if self.snapshot_steps:
            losses = pd.Series(trainer.training_losses, name="training_loss").round(3).rename_axis("step")
            write_whole(folder / LOSSES, losses.to_csv(lineterminator="\n").encode())
        counts = {"training_pairs": len(trainer.training) // 2, "validation_pairs": len(self.held_out)}
        summary = asdict(trainer.recipe) | counts | {"steps": trainer.step}
        write_whole(folder / "training.json", (json.dumps(summary, indent=2) + "\n").encode())


def _fingerprint(pairs: list[Pair], held_out: list[Pair], plan: Plan) -> str:
    digest = hashlib.sha256(json.dumps([len(pairs), asdict(plan)]).encode())
    for pair in pairs + held_out:
        digest.update(f"{pair.first}\t{pair.second}\n".encode())
    return digest.hexdigest()
