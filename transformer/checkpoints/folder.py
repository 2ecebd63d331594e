"""Our own model folder: config.json, model.safetensors and tokenizer.json."""

import json
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import save
from tokenizers import Tokenizer, processors

from transformer.checkpoints import files
from transformer.errors import InputError
from transformer.model.config import Config
from transformer.model.network import Transformer
from transformer.running.model import Model
from transformer.text.spelling import SPELLINGS
from transformer.text.vocabulary import Vocabulary
from transformer.trace.files import write_whole, writing

FORMAT = 2  # 1 has no "folds_case"
FORMAT_KEY = "glass_transformer_format"
CONTROL_TOKENS = {0: "<pad>", 1: "<s>", 2: "</s>"}
START, END = 1, 2
SNAPSHOTS = "snapshots/step-{step}.safetensors"
LOSSES = "snapshots/losses.csv"
MODEL_FILES = ("config.json", files.WEIGHTS, "tokenizer.json", "log.csv", "training.json", "scores.json", LOSSES)
ARRIVING = ".glass-transformer-arriving"  # a whole new model, until its files have replaced the folder's


def own_vocabulary(
    tokenizer: Tokenizer, spelling: str, unknown: int | None = None, folds_case: bool = False
) -> Vocabulary:
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", END)])
    special = CONTROL_TOKENS if unknown is None else CONTROL_TOKENS | {unknown: "<unk>"}
    return Vocabulary(tokenizer, special, START, (END,), unknown, spelling=spelling, folds_case=folds_case)


def save_model(folder: Path, network: Transformer, vocabulary: Vocabulary) -> None:
    reading = {"spelling": vocabulary.spelling, "folds_case": vocabulary.folds_case}
    settings = {FORMAT_KEY: FORMAT, **reading, "network": asdict(network.config)}
    _save_weights(folder / files.WEIGHTS, network, torch.float32)
    write_whole(folder / "tokenizer.json", vocabulary.tokenizer.to_str().encode())
    write_whole(folder / "config.json", (json.dumps(settings, indent=2) + "\n").encode())


def save_snapshot(folder: Path, network: Transformer, step: int) -> None:
    _save_weights(folder / SNAPSHOTS.format(step=step), network, torch.float16)


def _save_weights(path: Path, network: Transformer, precision: torch.dtype) -> None:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, save({name: each.to("cpu", precision) for name, each in network.state_dict().items()}))


def snapshots_in(folder: Path) -> dict[int, Path]:
    """By step, earliest first."""
    paths = folder.glob(SNAPSHOTS.format(step="*"))
    return dict(sorted((int(step), path) for path in paths if (step := path.stem.removeprefix("step-")).isdecimal()))


def load_own(name: str, folder: Path, settings: files.Settings, weights: Path | None = None) -> Model:
    with files.reading(folder / "config.json"):
        if settings[FORMAT_KEY] > FORMAT:
            raise InputError("newer_format", path=folder, found=settings[FORMAT_KEY], known=FORMAT)
        if settings["spelling"] not in SPELLINGS:
            raise InputError("unsupported_setting", name="spelling", value=settings["spelling"])
        network = files.outline(Config(**settings["network"]))
    if surplus := files.fill(network, files.read_weights(folder, weights)):
        raise InputError("surplus_weight", name=min(surplus))
    with files.reading(folder / "tokenizer.json"):
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    files.check_vocabulary(tokenizer.get_vocab_size() - 1, network.config)
    vocabulary = own_vocabulary(tokenizer, settings["spelling"], folds_case=bool(settings.get("folds_case")))
    return Model(name, network, vocabulary, folder=folder, snapshots=tuple(snapshots_in(folder)))
