"""Loads a checkpoint saved by `transformers` into our own network."""

import re
from collections.abc import Collection
from pathlib import Path

from transformer.checkpoints import files
from transformer.checkpoints.families import FAMILIES
from transformer.checkpoints.pretrained_vocabulary import read_vocabulary
from transformer.errors import InputError
from transformer.model.network import Transformer
from transformer.running.model import Model

# Stored, but not learned weights of the network: constant buffers, tied copies, and one table that T5 never reads.
_REDUNDANT = re.compile(
    r"\.attn\.(masked_)?bias$|position_ids$|inv_freq$|embed_tokens\.weight$|^lm_head\.weight$"
    r"|^cls\.predictions\.decoder\.|EncDecAttention\.relative_attention_bias"
)
_IN_A_LAYER = re.compile(r"(^|\.)(layer|layers|block|h)\.\d+\.")


def bare(name: str) -> str:
    """One name for a weight, whichever class or version of `transformers` saved it."""
    name = re.sub(r"^(bert|transformer|model)\.", "", name)
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")


def outline(path: Path, stored: Collection[str] = ()) -> Transformer:
    """The network that the config.json at `path` describes, without weights."""
    settings = files.read_json(path)
    with files.reading(path):
        if settings.get("model_type") not in FAMILIES:
            raise InputError("unsupported_family", family=settings.get("model_type"), known=", ".join(FAMILIES))
        return files.outline(FAMILIES[settings["model_type"]].read(settings, stored))


def load_pretrained(name: str, folder: Path, settings: files.Settings) -> Model:
    outline(folder / "config.json")  # what we cannot run is refused before the weights are touched
    network = outline(folder / "config.json", {bare(each) for each in files.weight_names(folder)})
    family = FAMILIES[settings["model_type"]]
    vocabulary = read_vocabulary(folder, settings, network.config)
    weights = family.unpack({bare(each): tensor for each, tensor in files.read_weights(folder).items()})

    unused = sorted(each for each in files.fill(network, weights, family.stored_as) if not _REDUNDANT.search(each))
    for each in unused:
        if _IN_A_LAYER.search(each):
            raise InputError("surplus_weight", name=each)
    parts = tuple(sorted({each.rsplit(".", 1)[0] for each in unused}))
    return Model(name, network, vocabulary, settings["model_type"], folder=folder, unused_parts=parts)
