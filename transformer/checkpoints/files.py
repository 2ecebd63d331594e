"""Reads a model's files, and builds a network from them. Only JSON and safetensors: nothing read is executed."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from math import inf
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import Parameter

from transformer.errors import InputError
from transformer.model.config import Config
from transformer.model.network import Transformer

MAX_PARAMETERS = 1_300_000_000
MAX_FILE_BYTES = 4 * MAX_PARAMETERS
MAX_LAYERS = 100
MAY_BE_ZERO = ("encoder_layers", "decoder_layers", "dropout", "segments", "classes", "separator", "padding_id")
WEIGHTS = "model.safetensors"
SHARD_INDEX = "model.safetensors.index.json"
TOKENIZERS = ("tokenizer.json", "vocab.txt", "vocab.json")  # in order of preference

Settings = dict[str, Any]
Weights = dict[str, Tensor]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns any failure to make sense of `path` into a message that names it."""
    if not path.is_file():
        raise InputError("missing_file", path=path)
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # `tokenizers` raises nothing more specific
        raise InputError("damaged_file", path=path, reason=f"{type(error).__name__}: {error}") from error


def read_json(path: Path) -> Settings:
    with reading(path):
        return dict(json.loads(path.read_bytes()))


def optional_json(path: Path) -> Settings:
    return read_json(path) if path.is_file() else {}


def has_weights(folder: Path) -> bool:
    return (folder / WEIGHTS).is_file() or (folder / SHARD_INDEX).is_file()


def has_tokenizer(folder: Path) -> bool:
    return any((folder / name).is_file() for name in TOKENIZERS)


def refuse_others(settings: Settings, implemented: Settings) -> None:
    """Each setting in `implemented` must have that value, or none."""
    for name, value in implemented.items():
        if settings.get(name) not in (value, None):
            raise InputError("unsupported_setting", name=name, value=str(settings[name])[:200])


def check_file_size(name: object, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError("files_too_large", model=name, size=size / 1e9, limit=MAX_FILE_BYTES / 1e9)


def weight_files(folder: Path) -> list[Path]:
    if (folder / WEIGHTS).is_file():
        return [folder / WEIGHTS]
    if not (folder / SHARD_INDEX).is_file():
        raise InputError("no_safetensors", model=folder)
    with reading(folder / SHARD_INDEX):
        return [
            folder / Path(name).name for name in sorted(set(read_json(folder / SHARD_INDEX)["weight_map"].values()))
        ]


def read_weights(folder: Path, file: Path | None = None) -> Weights:
    paths = [file] if file else weight_files(folder)
    check_file_size(folder, sum(path.stat().st_size for path in paths if path.is_file()))
    weights: Weights = {}
    for path in paths:
        with reading(path):
            weights |= load_file(path)
    return weights


def check_settings(config: Config) -> None:
    """JSON can put anything in any field."""
    for setting in fields(config):
        value = getattr(config, setting.name)
        kinds = int | float if setting.type is float else setting.type
        fits = isinstance(value, kinds) and isinstance(value, bool) == (setting.type is bool)  # type: ignore[arg-type]
        if fits and type(value) in (int, float):
            fits = 0 < value < (1 if setting.name == "dropout" else inf) or (value == 0 and setting.name in MAY_BE_ZERO)
        if not fits:
            raise InputError("bad_setting", name=setting.name, value=value)


def outline(config: Config) -> Transformer:
    """The network with shapes but no memory, so that its size is known before anything is allocated."""
    check_settings(config)
    if config.encoder_layers + config.decoder_layers > MAX_LAYERS:
        raise InputError("too_many_layers", count=config.encoder_layers + config.decoder_layers, limit=MAX_LAYERS)
    if not config.encoder_layers + config.decoder_layers:
        raise InputError("empty_network")
    if config.head_width is None and config.d_model % config.heads:
        raise InputError("indivisible_heads", width=config.d_model, heads=config.heads)
    if config.heads % (config.key_value_heads or 1):
        raise InputError("bad_setting", name="key_value_heads", value=config.key_value_heads)
    with torch.device("meta"):
        network = Transformer(config)
    count = sum(parameter.numel() for parameter in network.parameters())
    if count > MAX_PARAMETERS:
        raise InputError("too_many_parameters", count=count, limit=MAX_PARAMETERS)
    return network


def fill(network: Transformer, weights: Weights, stored_as: Callable[[str], str] = str) -> set[str]:
    """Gives an outline its weights. Returns the names in the file that it did not need."""
    copies: Weights = {}  # by stored name, so that layers which share a weight in the file share it here
    for name, wanted in network.state_dict(keep_vars=True).items():
        if (stored := stored_as(name)) not in copies:
            copy = checked_copy(weights, stored, wanted)
            copies[stored] = Parameter(copy) if isinstance(wanted, Parameter) else copy
    network.load_state_dict({name: copies[stored_as(name)] for name in network.state_dict()}, assign=True)
    network.eval().requires_grad_(False)
    return set(weights) - set(copies)


def checked_copy(weights: Weights, name: str, wanted: Tensor) -> Tensor:
    """A copy, out of the mapped file: it multiplies faster, and survives the file being replaced."""
    if name not in weights:
        raise InputError("missing_weight", name=name)
    found = weights[name]
    if found.shape != wanted.shape:
        raise InputError("weight_shape", name=name, found=list(found.shape), wanted=list(wanted.shape))
    if found.dtype not in (torch.float64, torch.float32, torch.float16, torch.bfloat16):
        raise InputError("unsupported_setting", name=name, value=found.dtype)
    copy = found.to(torch.float32, copy=True, memory_format=torch.contiguous_format)
    least, greatest = copy.aminmax()  # NaN, if there is one
    if not (least.isfinite() and greatest.isfinite()) or (name.endswith("running_variance") and least < 0):
        raise InputError("bad_weight", name=name)
    return copy


def check_vocabulary(highest_id: int, config: Config) -> None:
    if highest_id >= config.vocab_size:
        raise InputError("vocabulary_mismatch", found=highest_id + 1, wanted=config.vocab_size)
