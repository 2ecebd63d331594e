"""A trace as a safetensors file: one tensor for each step, and the text in its metadata."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from transformer.errors import InputError
from transformer.text.vocabulary import Tokens
from transformer.trace.address import Address
from transformer.trace.arithmetic import Expression, Index
from transformer.trace.operations.base import Axes, Operation, Reader
from transformer.trace.recorder import Step
from transformer.trace.transcript import Transcript

FORMAT = 2  # 1 has no "answers" in its transcript
METADATA_KEY = "glass_transformer_trace"


@dataclass
class Stored(Operation):
    """Stands in for the operation of a saved step. The file has its numbers, but not the model's weights."""

    kind = "stored"
    layout: Axes

    def axes(self, axes_of: Callable[[Tensor], Axes]) -> Axes:
        return self.layout

    def explain(self, index: Index, read: Reader) -> Expression:
        raise InputError("stored_trace")


def to_bytes(steps: dict[str, Step], axes_of: Callable[[str], Axes], transcript: Transcript) -> bytes:
    listed = [{"name": name, "axes": axes_of(name), "edited": step.edited} for name, step in steps.items()]
    metadata = json.dumps({"format": FORMAT, "transcript": asdict(transcript), "steps": listed})
    # Copies, because steps may share memory and safetensors refuses that.
    tensors = {name: step.value.clone(memory_format=torch.contiguous_format) for name, step in steps.items()}
    return safetensors.torch.save(tensors, {METADATA_KEY: metadata})


def read(path: Path) -> tuple[dict[str, Step], Transcript]:
    try:
        with safe_open(path, "pt") as file:
            saved = json.loads((file.metadata() or {})[METADATA_KEY])
            if saved["format"] > FORMAT:
                raise InputError("newer_format", path=path, found=saved["format"], known=FORMAT)
            steps = {
                name: Step(
                    Address.parse(name),
                    file.get_tensor(name).clone(),
                    Stored(tuple(step["axes"])),
                    "",
                    0,
                    step["edited"],
                )
                for step in saved["steps"]
                for name in [step["name"]]
            }
        tokens = {side: Tokens(**each) for side, each in saved["transcript"].items() if isinstance(each, dict)}
        return steps, Transcript(**saved["transcript"] | tokens)
    except (OSError, SafetensorError, KeyError, TypeError, json.JSONDecodeError) as error:
        raise InputError("not_a_trace", path=path, reason=error) from error
