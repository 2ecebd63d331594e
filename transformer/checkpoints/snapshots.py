"""A model's earlier weights: our own snapshots, or the checkpoints in the output folder of a `transformers` Trainer."""

from pathlib import Path

import pandas as pd

from transformer.checkpoints import adapters, files
from transformer.checkpoints.folder import LOSSES

CHECKPOINT = "checkpoint-"
TRAINER_STATE = "trainer_state.json"


def holds_a_model(folder: Path) -> bool:
    return files.has_weights(folder) or (folder / adapters.WEIGHTS).is_file()


def checkpoints_in(folder: Path) -> dict[int, Path]:
    """By step, earliest first."""
    paths = filter(holds_a_model, folder.glob(f"{CHECKPOINT}*"))
    return dict(sorted((int(step), path) for path in paths if (step := path.name.removeprefix(CHECKPOINT)).isdecimal()))


def latest(folder: Path) -> Path:
    """The folder itself if the finished model was saved there, and otherwise its last checkpoint."""
    return folder if holds_a_model(folder) else [folder, *checkpoints_in(folder).values()][-1]


def losses(folder: Path) -> "pd.Series[float]":
    """The training loss, by step. A Trainer logs it only now and then, or never."""
    checkpoints = checkpoints_in(folder)
    if not checkpoints:
        with files.reading(folder / LOSSES):
            each_step = pd.read_csv(folder / LOSSES)["training_loss"].astype(float)
        return each_step.set_axis(each_step.index + 1)
    for each in (folder, *reversed(checkpoints.values())):
        if (path := each / TRAINER_STATE).is_file():
            with files.reading(path):
                log = files.read_json(path)["log_history"]
                return pd.Series({int(row["step"]): row["loss"] for row in log if "loss" in row}, dtype=float).dropna()
    return pd.Series(dtype=float)
