"""A trace as a safetensors file: one tensor for each step, and the text in its metadata."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import safetensors.numpy
from safetensors import SafetensorError, safe_open
from torch import Tensor

from transformer.errors import InputError
from transformer.text.vocabulary import Tokens
from transformer.trace.address import Address
from transformer.trace.arithmetic import Expression, Index
from transformer.trace.operations.base import Axes, Operation, Reader
from transformer.trace.recorder import Step
from transformer.trace.transcript import Transcript

FORMAT = 3  # 1 and 2 have a single "transcript", and 1 has no "answers" in it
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


def to_bytes(steps: dict[str, Step], axes_of: Callable[[str], Axes], transcripts: list[Transcript]) -> bytes:
    listed = [{"name": name, "axes": axes_of(name), "edited": step.edited} for name, step in steps.items()]
    metadata = json.dumps({"format": FORMAT, "transcripts": [*map(asdict, transcripts)], "steps": listed})
    # As arrays, because steps may share memory, and safetensors would have each such tensor copied first.
    arrays = {name: step.value.contiguous().numpy(force=True) for name, step in steps.items()}
    return safetensors.numpy.save(arrays, {METADATA_KEY: metadata})


def read(path: Path) -> tuple[dict[str, Step], list[Transcript]]:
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
        return steps, [*map(_transcript, saved["transcripts"] if saved["format"] >= 3 else [saved["transcript"]])]
    except (OSError, SafetensorError, KeyError, TypeError, json.JSONDecodeError) as error:
        raise InputError("not_a_trace", path=path, reason=error) from error


def _transcript(saved: dict[str, Any]) -> Transcript:
    fields: dict[str, Any] = {name: Tokens(**each) if isinstance(each, dict) else each for name, each in saved.items()}
    return Transcript(**fields)
