"""LoRA adapters, as `peft` saves them (Hu et al., 2021). Each changed matrix becomes W + (α / r) B A."""

import re
from math import sqrt
from pathlib import Path

from torch import Tensor

from transformer.checkpoints import files
from transformer.checkpoints.families.family import Family
from transformer.checkpoints.files import Settings, Weights
from transformer.errors import InputError

CONFIG = "adapter_config.json"
WEIGHTS = "adapter_model.safetensors"

# Each variant of LoRA has a setting that switches it on, and new ones keep coming. So we list those of plain LoRA.
_PLAIN = {
    "peft_type", "peft_version", "task_type", "auto_mapping", "base_model_name_or_path", "inference_mode", "r",
    "lora_alpha", "lora_dropout", "use_rslora", "rank_pattern", "alpha_pattern", "bias", "fan_in_fan_out",
    "target_modules", "exclude_modules", "modules_to_save", "layers_to_transform", "layers_pattern", "megatron_core",
    "qalora_group_size", "eva_config", "runtime_config", "revision", "init_lora_weights",
}  # fmt: skip
_ONLY = {
    "revision": (None, "main"),
    "init_lora_weights": (None, True, False, "gaussian", "eva", "orthogonal"),  # the others change the base too
}
_FACTOR = re.compile(r"(.+)\.lora_(embedding_)?([AB])(?:\.weight)?")
_HEADS = {"SEQ_CLS": "SequenceClassification", "TOKEN_CLS": "TokenClassification", "QUESTION_ANS": "QuestionAnswering"}


def require_plain_lora(settings: Settings) -> None:
    if settings.get("peft_type") != "LORA":
        raise InputError("unsupported_adapter", kind=str(settings.get("peft_type"))[:100])
    for name, value in settings.items():
        if (value and name not in _PLAIN) or value not in _ONLY.get(name, [value]):
            raise InputError("unsupported_adapter", kind=f"{name} = {value}"[:100])


def is_in(folder: Path) -> bool:
    return (folder / CONFIG).is_file() or (folder / WEIGHTS).is_file()


def read_settings(folder: Path) -> Settings:
    settings = files.read_json(folder / CONFIG)
    require_plain_lora(settings)
    return settings


def base_of(folder: Path) -> str | None:
    """The name of the model that the folder's adapter needs. None if it has no adapter, or holds that model too."""
    if not is_in(folder) or (files.has_weights(folder) and (folder / "config.json").is_file()):
        return None
    base = read_settings(folder).get("base_model_name_or_path")
    if not (base and isinstance(base, str)):
        raise InputError("unnamed_base", path=folder / CONFIG)
    return base


def merged(folder: Path, family: Family, settings: Settings, base: Weights) -> tuple[Settings, Weights]:
    """The base's settings and weights, with the folder's adapter in them."""
    adapter = read_settings(folder)
    if not (folder / WEIGHTS).is_file():
        raise InputError("no_adapter_weights", model=folder)
    stored = files.read_weights(folder, folder / WEIGHTS)
    stored = {name.removeprefix("base_model.model.").replace(".base_layer.", "."): stored[name] for name in stored}
    factors = {name: found for name in stored if (found := _FACTOR.fullmatch(name))}
    whole = {family.bare(name): stored[name] for name in stored if name not in factors}  # such as a new head
    weights = base | whole
    with files.reading(folder / WEIGHTS):
        for module, embedding in {found.group(1, 2) for found in factors.values()}:
            a, b = (stored[f"{module}.lora_embedding_{x}" if embedding else f"{module}.lora_{x}.weight"] for x in "AB")
            name, change = family.bare(f"{module}.weight"), _change(adapter, module, a.float(), b.float())
            if embedding or family.is_transposed(name):
                change = change.T
            if name not in weights or weights[name].shape != change.shape:
                raise InputError("adapter_mismatch", name=module)
            weights[name] = weights[name].float() + change
        return settings | _new_settings(folder, adapter, family, settings, whole), weights


def _change(adapter: Settings, module: str, a: Tensor, b: Tensor) -> Tensor:
    special = (adapter.get("alpha_pattern") or {}).items()
    alphas = [alpha for pattern, alpha in special if re.fullmatch(rf"(.*\.)?({pattern})", module)]
    alpha, rank = [*alphas, adapter.get("lora_alpha", 8)][0], len(a)
    return alpha / (sqrt(rank) if adapter.get("use_rslora") else rank) * (b @ a)


def _new_settings(folder: Path, adapter: Settings, family: Family, base: Settings, whole: Weights) -> Settings:
    """An adapter may bring a larger vocabulary, or a head that its base lacks."""
    new: Settings = {}
    if (table := whole.get(family.stored_as("embedding.weight"))) is not None:
        new["vocab_size"] = len(table)
    if (task := adapter.get("task_type")) in _HEADS:
        new["architectures"] = [f"ModelFor{_HEADS[task]}"]
    if (head := whole.get("classifier.weight", whole.get("classifier.out_proj.weight"))) is not None:
        saved = files.optional_json(folder / "config.json")
        new |= {name: saved[name] for name in ("id2label", "problem_type") if name in saved}
        if len((base | new).get("id2label") or ()) != len(head):
            new |= {"id2label": None, "num_labels": len(head)}
    return new
