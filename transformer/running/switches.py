"""The parts of a model that can be switched off, by name, and the edits that do it."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.running.predictor import CausalEdits
from transformer.trace.address import Head, attention_step
from transformer.trace.operations import Add, DivideByRoot, Normalize
from transformer.trace.recorder import Borrowed, Edit, Edits
from transformer.trace.trace import Trace

WHOLE_MODEL = ("positions", "scaling", "causal_mask")


class Change(NamedTuple):
    """What a switch does to one step."""

    step: str
    action: str  # "zeros", "ones", "times", "silence" or "copy"
    argument: float | str = 0  # the factor, the head to silence, or the earlier step to copy


def head_switch(head: Head) -> str:
    return attention_step(head.kind, head.layer, f"head{head.head}")


def switches_of(trace: Trace) -> dict[str, list[Change]]:
    """Whole-model switches, then every residual connection, norm and feed-forward layer, then every head."""
    whole: dict[str, list[Change]] = {switch: [] for switch in WHOLE_MODEL}
    parts = {}
    for name, step in trace.steps.items():
        address, operation = step.address, step.operation
        if address.role in ("positions", "position_bias"):
            whole["positions"].append(Change(name, "zeros"))
        elif address.role in ("q_rotated", "k_rotated"):
            whole["positions"].append(Change(name, "copy", trace.name_of(operation.tensors()[0])))
        elif address.in_attention and isinstance(operation, DivideByRoot):
            whole["scaling"].append(Change(name, "times", operation.width**0.5))
        elif address.role == "causal_mask":
            whole["causal_mask"].append(Change(name, "ones"))
        elif address.role == "residual" and isinstance(operation, Add):
            parts[name] = [Change(name, "copy", trace.name_of(operation.y))]
        elif isinstance(operation, Normalize):
            parts[address.beside("").name] = [Change(address.beside("output").name, "copy", trace.name_of(operation.x))]
        elif (address.sublayer, address.norm, address.role) == ("feed_forward", "", "output"):
            parts[address.beside("").name] = [Change(name, "zeros")]
    heads = {
        head_switch(each): [Change(attention_step(each.kind, each.layer, "heads"), "silence", each.head)]
        for each in trace.heads()
    }
    return {switch: changes for switch, changes in whole.items() if changes} | parts | heads


def without(switches: dict[str, list[Change]], off: Collection[str]) -> Edits:
    """The edits that switch these off."""
    by_step: dict[str, list[Change]] = {}
    for change in (change for switch in switches if switch in off for change in switches[switch]):
        by_step.setdefault(change.step, []).append(change)
    edits: dict[str, Edit | Borrowed] = {
        step: Borrowed(str(changes[0].argument)) if changes[0].action == "copy" else partial(_changed, changes)
        for step, changes in by_step.items()
    }
    return edits if "causal_mask" in off else CausalEdits(edits)


def _changed(changes: list[Change], value: Tensor) -> Tensor:
    for change in changes:
        match change.action, change.argument:
            case "times", float(factor):
                value = value * factor
            case "silence", int(head):
                value = value.index_fill(1, torch.tensor(head), 0)
            case _:
                value = torch.full_like(value, change.action == "ones")
    return value
