"""Our own model folder: config.json, model.safetensors and tokenizer.json."""

import json
from dataclasses import asdict
from pathlib import Path

from safetensors.torch import save
from tokenizers import Tokenizer, processors

from transformer.checkpoints import files
from transformer.errors import InputError
from transformer.model.config import Config
from transformer.model.network import Transformer
from transformer.run import Model
from transformer.spelling import SPELLINGS
from transformer.text import Vocabulary

FORMAT = 1
FORMAT_KEY = "glass_transformer_format"
CONTROL_TOKENS = {0: "<pad>", 1: "<s>", 2: "</s>"}
START, END = 1, 2


def own_vocabulary(tokenizer: Tokenizer, spelling: str, unknown: int | None = None) -> Vocabulary:
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", END)])
    special = CONTROL_TOKENS if unknown is None else CONTROL_TOKENS | {unknown: "<unk>"}
    return Vocabulary(tokenizer, special, START, (END,), unknown, spelling=spelling)


def save_model(folder: Path, network: Transformer, vocabulary: Vocabulary) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    unfinished = folder / f"{files.WEIGHTS}.partial"  # an interruption must not damage an older model
    unfinished.write_bytes(save(network.state_dict()))
    unfinished.replace(folder / files.WEIGHTS)
    vocabulary.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    settings = {FORMAT_KEY: FORMAT, "spelling": vocabulary.spelling, "network": asdict(network.config)}
    (folder / "config.json").write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")


def load_own(name: str, folder: Path, settings: files.Settings) -> Model:
    with files.reading(folder / "config.json"):
        if settings[FORMAT_KEY] > FORMAT:
            raise InputError("newer_format", path=folder, found=settings[FORMAT_KEY], known=FORMAT)
        if settings["spelling"] not in SPELLINGS:
            raise InputError("unsupported_setting", name="spelling", value=settings["spelling"])
        network = files.outline(Config(**settings["network"]))
    if surplus := files.fill(network, files.read_weights(folder)):
        raise InputError("surplus_weight", name=min(surplus))
    with files.reading(folder / "tokenizer.json"):
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    files.check_vocabulary(tokenizer.get_vocab_size() - 1, network.config)
    return Model(name, network, own_vocabulary(tokenizer, settings["spelling"]), folder=folder)
