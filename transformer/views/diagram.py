"""The architecture as boxes, read off the steps that really ran."""

from collections.abc import Sequence
from itertools import groupby

from transformer.catalogue import phrase
from transformer.model.config import Config
from transformer.views import naming
from transformer.views.panel import Payload

_NORM_NAMES = {"layer": "LayerNorm", "batch": "BatchNorm", "rms": "RMSNorm"}


def box_of(name: str, config: Config) -> str:
    own = naming.part(name)
    if "." not in name or name.startswith("output_layer"):
        return own if own in ("probabilities", naming.NEXT_WORD) else "logits"
    if naming.layer_of(name) is None:
        if "norm." in name:
            return "norm"
        if own in ("tokens", "embedding") or (own == "input" and config.positions == "none"):
            return "embedding"
        return "masks" if own.endswith("mask") else "output" if own == "stack_output" else "positions"
    if own == "residual" or ".norm." in name:
        return "add_norm" if config.norm_placement == "post" else "add" if own == "residual" else "norm"
    sublayer = name.split(".")[2]
    return "masked_attention" if sublayer == "self_attention" and name.startswith("decoder") else sublayer


def diagram(names: Sequence[str], config: Config, current: str, layer: int, language: str) -> list[Payload]:
    """A column for each stack, bottom box first. Of the layers, it shows the chosen one."""
    depths = {"encoder": config.encoder_layers, "decoder": config.decoder_layers}
    columns = []
    for stack in filter(depths.__getitem__, depths):
        shown = min(layer, depths[stack] - 1)
        owners = (stack, "logits", "probabilities", "output_layer", naming.NEXT_WORD)
        is_last = stack == "decoder" or not config.decoder_layers
        own = [
            name
            for name in names
            if name.startswith(owners if is_last else stack) and naming.layer_of(name) in (None, shown)
        ]
        boxes = []
        for (kind, in_layer), group in groupby(own, lambda name: (box_of(name, config), naming.layer_of(name))):
            steps = list(group)
            label = phrase(f"walkthrough.box_{kind}", language, norm=_NORM_NAMES[config.norm])
            boxes.append(
                {"kind": kind, "label": label, "steps": steps, "layered": in_layer is not None, "on": current in steps}
            )
        columns.append(
            {
                "title": phrase(f"walkthrough.{stack}", language),
                "layer": phrase("walkthrough.layer_of", language, layer=shown, count=depths[stack]),
                "boxes": boxes,
            }
        )
    return columns
