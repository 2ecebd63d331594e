"""What a training job keeps in its output folder until the model is whole."""

import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from tokenizers import Tokenizer

from transformer.checkpoints import files
from transformer.checkpoints.folder import ARRIVING, MODEL_FILES, snapshots_in
from transformer.errors import InputError
from transformer.trace.files import write_whole, writing


class Workspace:
    def __init__(self, out: Path) -> None:
        self.out = out
        self.folder = out / ".glass-transformer-unfinished"
        self.checkpoint = self.folder / "checkpoint.pt"
        self.model = self.folder / "model"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keeps other commands out. The system frees the lock when a command dies."""
        lock = FileLock(self.out / ".glass-transformer-lock", blocking=False)
        with writing(self.out):
            self.out.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout as error:
                raise InputError("folder_in_use", path=self.out) from error
        try:
            self._move_in()
            yield
        finally:
            lock.release()

    def earlier_work(self, fingerprint: str, overwrite: bool) -> tuple[Tokenizer, dict[str, Any]] | None:
        """The vocabulary and checkpoint of this same job, if it was begun before."""
        if not overwrite and any((self.out / name).exists() for name in MODEL_FILES):
            raise InputError("model_exists", path=self.out)
        if not self.checkpoint.exists():
            return None
        try:
            with files.reading(self.checkpoint):
                saved = torch.load(self.checkpoint, map_location="cpu", weights_only=True)
                if saved.get("fingerprint") == fingerprint:
                    return Tokenizer.from_str(saved["tokenizer"]), saved["trainer"]
            refusal = "other_job"
        except InputError:
            refusal = "damaged_checkpoint"
        if not overwrite:
            raise InputError(refusal, path=self.out)
        return None

    def start_afresh(self) -> None:
        with writing(self.out):
            shutil.rmtree(self.folder, ignore_errors=True)
            self.model.mkdir(parents=True)

    def save(self, fingerprint: str, tokenizer: Tokenizer, trainer: dict[str, Any]) -> None:
        content = io.BytesIO()
        torch.save({"fingerprint": fingerprint, "tokenizer": tokenizer.to_str(), "trainer": trainer}, content)
        write_whole(self.checkpoint, content.getvalue())

    def publish(self) -> None:
        """One rename makes the new model the folder's: `load` prefers it from then on, however the rest ends."""
        with writing(self.out):
            self.model.rename(self.out / ARRIVING)
        self._move_in()

    def _move_in(self) -> None:
        arriving = self.out / ARRIVING
        if not arriving.is_dir():
            return
        with writing(self.out):
            for old in [*(self.out / name for name in MODEL_FILES), *snapshots_in(self.out).values()]:
                old.unlink(missing_ok=True)
            shutil.copytree(arriving, self.out, dirs_exist_ok=True)
            self.checkpoint.unlink(missing_ok=True)
            arriving.rename(self.model)
            shutil.rmtree(self.folder)
