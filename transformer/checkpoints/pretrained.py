"""Loads a checkpoint saved by `transformers` into our own network."""

import re
from dataclasses import replace
from pathlib import Path

import torch

from transformer.checkpoints import adapters, files
from transformer.checkpoints.families import FAMILIES
from transformer.checkpoints.families.family import Family, class_names
from transformer.checkpoints.pretrained_vocabulary import read_vocabulary
from transformer.errors import InputError
from transformer.running.model import Model
from transformer.running.notes import Note
from transformer.text.vocabulary import Vocabulary

_IN_A_LAYER = re.compile(r"(^|\.)(layer|layers|block|h)\.\d+\.")


def family_of(path: Path) -> Family:
    """Refuses, from the config.json at `path` alone, what we cannot run."""
    settings = files.read_json(path)
    with files.reading(path):
        if "model_type" not in settings:
            raise InputError("not_a_model", path=path)
        if settings["model_type"] not in FAMILIES:
            raise InputError("unsupported_family", family=settings["model_type"], known=", ".join(FAMILIES))
        family = FAMILIES[settings["model_type"]]
        files.outline(family.read(settings, ()))
    return family


def tied(weights: files.Weights, family: Family, settings: files.Settings) -> files.Weights:
    """Tied weights may be stored under either name, or both. If the two differ, each is used, as in transformers."""
    table, head = family.stored_as("embedding.weight"), family.stored_as("output.weight")
    if not (family.defaults | settings)["tie_word_embeddings"]:
        return weights
    copies = [name for name in (table, *family.table_copies, head) if name in weights]
    kept = {name: each for name, each in weights.items() if name not in copies}
    for name in copies:
        if table not in kept:
            kept[table] = weights[name]
        elif not torch.equal(weights[name], kept[table]):
            kept[name] = weights[name]
    return kept


def untied(weights: files.Weights, family: Family, settings: files.Settings) -> files.Weights:
    """Tied weights under each of their names, because an adapter changes only the one that it names."""
    table, head = family.stored_as("embedding.weight"), family.stored_as("output.weight")
    weights = tied(weights, family, settings)
    if table not in weights or not (family.defaults | settings)["tie_word_embeddings"]:
        return weights
    return dict.fromkeys((*family.table_copies, head), weights[table]) | weights


def load_pretrained(name: str, folder: Path, base: Path, tokenizer: Path) -> Model:
    """If `folder` holds only an adapter, the weights are in `base`. Otherwise the two are the same."""
    if adapters.base_of(folder) and adapters.is_in(base):
        raise InputError("adapter_as_base", base=base)
    family, settings = family_of(base / "config.json"), files.read_json(base / "config.json")
    weights = {family.bare(each): tensor for each, tensor in files.read_weights(base).items()}
    notes: tuple[Note, ...] = ()
    if adapters.is_in(folder):
        settings, weights = adapters.merged(folder, family, settings, untied(weights, family, settings))
        named = adapters.base_of(folder)
        notes = (Note("models.merged_adapter", {"base": named}) if named else Note("models.merged_adapter_here", {}),)
    return assemble(name, settings, weights, base, tokenizer, notes)


def assemble(
    name: str, settings: files.Settings, stored: files.Weights, folder: Path, tokenizer: Path, notes: tuple[Note, ...]
) -> Model:
    family = FAMILIES[settings["model_type"]]
    weights = family.unpack(tied(stored, family, settings))
    with files.reading(folder / "config.json"):
        config = family.read(settings, weights)
    vocabulary = read_vocabulary(tokenizer, folder, settings, family, config)
    if family.second_segment and config.segments > 1 and vocabulary.ends:
        config = replace(config, separator=vocabulary.ends[0])
    if config.classes:
        vocabulary = replace(vocabulary, classes=Vocabulary.of_names(class_names(settings)))
    network = files.outline(config)

    unused = sorted(files.fill(network, weights, family.stored_as))
    unused = [each for each in unused if not re.search(family.redundant, each)]
    for each in unused:
        is_copy = each in family.table_copies
        if _IN_A_LAYER.search(each) or (is_copy and not torch.equal(weights[each].float(), network.embedding.weight)):
            raise InputError("surplus_weight", name=each)
    parts = tuple(sorted({each.rsplit(".", 1)[0] for each in unused if each not in family.table_copies}))
    return Model(name, network, vocabulary, settings["model_type"], unused_parts=parts, notes=notes)
