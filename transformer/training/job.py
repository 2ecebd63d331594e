"""One training job: pairs in, model folder out, with a checkpoint to resume from in between."""

import csv
import hashlib
import json
import shutil
import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import torch
from tokenizers import Tokenizer

from transformer.checkpoints import files
from transformer.checkpoints.folder import START, own_vocabulary, save_model
from transformer.errors import InputError
from transformer.model.config import Config
from transformer.model.network import Transformer
from transformer.spelling import SPELLINGS
from transformer.training.batches import Example
from transformer.training.corpus import Corpus, hold_out
from transformer.training.loop import Recipe, Trainer
from transformer.training.vocabulary import learn_vocabulary

SECONDS_BETWEEN_CHECKPOINTS = 20
FEWEST_STEPS_PER_EPOCH = 50
SMALLEST_BATCH = 256


class Job:
    """`config.vocab_size` is an upper bound: a small corpus yields fewer tokens."""

    def __init__(
        self,
        corpus: Corpus,
        validation: Corpus | None,
        out: Path,
        config: Config,
        recipe: Recipe,
        spelling: str,
        overwrite: bool = False,
    ) -> None:
        files.outline(config)
        if validation is None:
            kept, held = hold_out(corpus.pairs, recipe.seed)
            corpus, validation = replace(corpus, pairs=kept), replace(corpus, pairs=held)
        self.corpus, self.validation, self.out = corpus, validation, out
        self.workspace = out / ".glass-transformer-unfinished"
        self.checkpoint = self.workspace / "checkpoint.pt"

        texts = [[pair[:2] for pair in each.pairs] for each in (corpus, validation)]
        fingerprint = hashlib.sha256(json.dumps([texts, asdict(config), asdict(recipe), spelling]).encode()).hexdigest()
        tokenizer_file = self.workspace / f"{fingerprint}.json"
        resuming = tokenizer_file.is_file() and self.checkpoint.is_file()
        self._refuse_to_overwrite(resuming, overwrite)

        if resuming:
            tokenizer = Tokenizer.from_file(str(tokenizer_file))
        else:
            sentences = [SPELLINGS[spelling](sentence) for pair in corpus.pairs for sentence in pair[:2]]
            tokenizer = learn_vocabulary(sentences, config.vocab_size)
        self.vocabulary = own_vocabulary(tokenizer, spelling)
        examples = self._examples(corpus, config.max_positions)
        tokens = sum(len(example.source) + len(example.target) for example in examples)
        batch_tokens = min(recipe.batch_tokens, max(SMALLEST_BATCH, tokens // FEWEST_STEPS_PER_EPOCH))

        torch.manual_seed(recipe.seed)
        network = Transformer(replace(config, vocab_size=tokenizer.get_vocab_size()))
        held_out = self._examples(validation, config.max_positions)
        self.trainer = Trainer(network, examples, held_out, replace(recipe, batch_tokens=batch_tokens))
        if resuming:
            with files.reading(self.checkpoint):
                self.trainer.resume(self.checkpoint)
        else:
            self._start_workspace(tokenizer_file)

    def steps(self) -> Iterator[float]:
        """Trains, yielding each step's loss, and then writes the model folder."""
        saved = time.monotonic()
        for loss in self.trainer.steps():
            if time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS or self.trainer.epoch_ended:
                self.trainer.save(self.checkpoint)
                saved = time.monotonic()
            yield loss
        self.write_folder()
        shutil.rmtree(self.workspace)

    def write_folder(self) -> None:
        trainer = self.trainer
        save_model(self.out, trainer.network, self.vocabulary)
        with (self.out / "log.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(trainer.log[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows({name: round(value, 4) for name, value in row.items()} for row in trainer.log)
        counts = {"training_pairs": len(self.corpus.pairs), "validation_pairs": len(self.validation.pairs)}
        summary = asdict(trainer.recipe) | counts | {"steps": trainer.step}
        (self.out / "training.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")

    def _refuse_to_overwrite(self, resuming: bool, overwrite: bool) -> None:
        if overwrite:
            return
        if any((self.out / name).exists() for name in ("config.json", files.WEIGHTS, "tokenizer.json", "log.csv")):
            raise InputError("model_exists", path=self.out)
        if self.checkpoint.exists() and not resuming:
            raise InputError("other_job", path=self.out)

    def _start_workspace(self, tokenizer_file: Path) -> None:
        try:
            self.workspace.mkdir(parents=True, exist_ok=True)
            for stale in [self.checkpoint, *self.workspace.glob("*.json")]:
                stale.unlink(missing_ok=True)
            tokenizer_file.write_text(self.vocabulary.tokenizer.to_str(), encoding="utf-8")
        except OSError as error:
            raise InputError("cannot_write", path=self.out, reason=error.strerror) from error

    def _examples(self, corpus: Corpus, limit: int) -> list[Example]:
        """Each pair in both directions."""
        examples = []
        for pair in corpus.pairs:
            try:
                first, second = (self.vocabulary.encode(sentence).ids for sentence in pair[:2])
            except InputError as error:
                raise InputError("bad_sentence", path=corpus.path, line=pair.line, reason=error) from error
            if (longest := max(len(first), len(second))) > limit:
                raise InputError("sentence_too_long", path=corpus.path, line=pair.line, count=longest, limit=limit)
            examples += [Example(first, [START, *second]), Example(second, [START, *first])]
        return examples
