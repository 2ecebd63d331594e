"""Copies a `transformers` model that is already in memory. It asks the model itself, and imports no such library."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import nn

from transformer.checkpoints import adapters, files, pretrained
from transformer.errors import InputError
from transformer.running.model import Model, record
from transformer.running.notes import Note

PROBE = "The cat's in Paris, 12 cafés. 一只猫"
TOLERANCE = 0.01  # of the largest output; a GPU's float32 may have few digits


def copy_of(module: nn.Module, tokenizer: Any) -> Model:
    theirs: Any = module.get_base_model() if _library_of(module) == "peft" else module  # type: ignore[operator]
    if _library_of(theirs) != "transformers" or not hasattr(theirs, "save_pretrained"):
        raise InputError("not_loadable", kind=type(module).__name__)
    if not hasattr(tokenizer, "save_pretrained"):
        raise InputError("needs_tokenizer")
    for adapter in getattr(module, "peft_config", {}).values():
        already_in_the_base = {"revision": None, "init_lora_weights": None}
        adapters.require_plain_lora(adapter.to_dict() | already_in_the_base | {"peft_type": adapter.peft_type.value})

    name = theirs.config.name_or_path or type(theirs).__name__
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "config.json").write_text(theirs.config.to_json_string(), encoding="utf-8")
        if generating := getattr(theirs, "generation_config", None):
            generating.to_json_file(folder / "generation_config.json")
        tokenizer.save_pretrained(folder)
        family = pretrained.family_of(folder / "config.json")
        settings = files.read_json(folder / "config.json") | {"architectures": [type(theirs).__name__]}
        weights = {family.bare(each): tensor for each, tensor in _weights(theirs).items()}
        is_adapted = any(hasattr(each, "get_delta_weight") and not each.disable_adapters for each in theirs.modules())
        notes = (Note("models.merged_adapter", {"base": name}),) if is_adapted else ()
        model = pretrained.assemble(name, settings, weights, folder, folder, notes)
    _require_same_results(model, theirs, tokenizer)
    return model


def _library_of(module: nn.Module) -> str:
    return type(module).__module__.partition(".")[0]


@torch.no_grad()
def _weights(theirs: Any) -> files.Weights:
    """Under the names that they have in a model without adapters, and with the active adapters merged."""
    weights = dict(theirs.state_dict())
    if any(each.is_meta for each in weights.values()):
        raise InputError("weights_elsewhere")
    for path, layer in theirs.named_modules():
        if _library_of(layer) != "peft":
            continue
        active = [] if getattr(layer, "disable_adapters", True) else layer.active_adapters
        if hasattr(layer, "original_module"):  # trained whole, as a new head is
            used = next((layer.modules_to_save[each] for each in active if each in layer.modules_to_save), None)
            weights |= (layer.original_module if used is None else used).state_dict(prefix=f"{path}.")
        elif hasattr(layer, "get_delta_weight"):
            changes = [layer.get_delta_weight(each) for each in active if each in layer.scaling and not layer.merged]
            weights |= layer.base_layer.state_dict(prefix=f"{path}.")
            weights[f"{path}.weight"] = layer.base_layer.weight.float() + sum(changes)
    wrapped = re.compile(r"\.(base_layer|original_module|modules_to_save|lora_\w+)\.")
    return {name: each.cpu() for name, each in weights.items() if not wrapped.search(name)}


@torch.no_grad()
def _require_same_results(model: Model, theirs: Any, tokenizer: Any) -> None:
    """An object in memory may have been changed in ways that neither its settings nor its weights show."""
    ids = model.vocabulary.encode(PROBE, framed=False).ids
    if ids != tokenizer(PROBE, add_special_tokens=False).input_ids:
        raise InputError("changed_in_memory", kind=type(tokenizer).__name__)
    if theirs.dtype != torch.float32:  # its own rounding would be as large as a difference
        return
    both_stacks = model.config.encoder_layers and model.config.decoder_layers
    ids = ids[: model.max_tokens]
    inputs = {"input_ids": ids} | ({"decoder_input_ids": ids} if both_stacks else {})
    modes = {module: module.training for module in theirs.modules()}
    try:
        tensors = {name: torch.tensor([each], device=theirs.device) for name, each in inputs.items()}
        output = theirs.eval()(**tensors, output_hidden_states=True, return_dict=True)
    finally:
        for module, mode in modes.items():
            module.training = mode
    source, target = (ids if layers else [] for layers in (model.config.encoder_layers, model.config.decoder_layers))
    steps = record(model.network, source, target, None)
    ours = steps["logits" if "logits" in steps else "decoder.output" if target else "encoder.output"].value
    logits = output.get("logits", output.get("prediction_logits"))
    if logits is None or logits.numel() != ours.numel():  # a head that we do not run
        ours = steps["decoder.output" if target else "encoder.output"].value
        logits = output["decoder_hidden_states" if both_stacks else "hidden_states"][-1]
    if (logits.cpu().flatten() - ours.flatten()).abs().max() > TOLERANCE * ours.abs().max():
        raise InputError("changed_in_memory", kind=type(theirs).__name__)
