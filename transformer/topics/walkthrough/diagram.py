"""The architecture as boxes, read off the steps that really ran."""

from collections.abc import Mapping
from itertools import groupby

from transformer.catalogue import phrase
from transformer.model.config import Config
from transformer.topics.walkthrough.protocol import DiagramBox, DiagramColumn
from transformer.trace.address import Address
from transformer.ui import naming

_NORM_NAMES = {"layer": "LayerNorm", "batch": "BatchNorm", "rms": "RMSNorm"}


def box_of(address: Address, config: Config) -> str:
    role = address.role
    if not address.stack:
        return role if role in ("probabilities", naming.NEXT_WORD) else "loss" if role.endswith("loss") else "logits"
    if address.layer is None:
        if address.norm:
            return "norm"
        if role in ("tokens", "embedding") or (role == "input" and config.positions == "none"):
            return "embedding"
        return "masks" if role in ("padding_mask", "causal_mask") else "output" if role == "output" else "positions"
    if role == "residual" or (address.norm and not address.normed_role):
        return "add_norm" if config.norm_placement == "post" else "add" if role == "residual" else "norm"
    masked = (address.stack, address.sublayer) == ("decoder", "self_attention")
    return "masked_attention" if masked else address.sublayer


def diagram(
    steps: Mapping[str, Address], config: Config, current: str, layer: int, language: str
) -> list[DiagramColumn]:
    """A column for each stack, bottom box first. Of the layers, it shows the chosen one."""
    depths = {"encoder": config.encoder_layers, "decoder": config.decoder_layers}
    stacks = [stack for stack, depth in depths.items() if depth]
    columns = []
    for stack in stacks:
        shown = min(layer, depths[stack] - 1)
        own = [
            name for name, each in steps.items() if (each.stack or stacks[-1]) == stack and each.layer in (None, shown)
        ]
        boxes = []
        for (kind, in_layer), group in groupby(own, lambda name: (box_of(steps[name], config), steps[name].layer)):
            names = list(group)
            label = phrase(f"walkthrough.box_{kind}", language, norm=_NORM_NAMES[config.norm])
            boxes.append(DiagramBox(kind, label, names, layered=in_layer is not None, on=current in names))
        caption = phrase("walkthrough.layer_of", language, layer=shown, count=depths[stack])
        columns.append(DiagramColumn(phrase(f"walkthrough.{stack}", language), caption, boxes))
    return columns
