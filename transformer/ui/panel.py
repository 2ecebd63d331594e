"""A labelled matrix, ready to be drawn by `browser/matrix.js`."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import torch
from torch import Tensor

from transformer.ui.naming import distinct

Payload = dict[str, Any]
Scale = Literal["signed", "weights", "mask", "plain", "digits"]


def packed(values: Tensor, dtype: torch.dtype = torch.float32) -> str:
    """Raw bytes in base64: exact, compact and, unlike JSON, able to carry −∞."""
    return base64.b64encode(values.detach().to(dtype).contiguous().numpy().tobytes()).decode()


@dataclass(frozen=True)
class Axis:
    name: str
    indices: list[int]  # which entries of the whole axis are shown
    total: int
    labels: list[str] | None = None  # without them, the indices are the labels
    dimension: int | None = None  # its place in the tensor's index
    link: str = ""  # hovering a result lights, on each axis with the same link, the entry with the same key
    keys: list[int] | None = None  # by default, the indices

    @staticmethod
    def of(name: str, labels: Sequence[str], dimension: int | None = None) -> Axis:
        return Axis(name, list(range(len(labels))), len(labels), distinct(labels), dimension)

    @staticmethod
    def counting(name: str, count: int, dimension: int | None = None) -> Axis:
        return Axis(name, list(range(count)), count, None, dimension)


@dataclass(frozen=True)
class Panel:
    title: str
    values: Tensor  # [row, column]
    rows: Axis
    columns: Axis
    scale: Scale = "signed"
    role: str = ""  # "q", "k" or "v", for its colour
    caption: str = ""
    name: str = ""  # with `index`, what a click reports; a panel without a name cannot be clicked
    index: tuple[int, ...] = ()
    result: bool = False  # holds the selected cell, `index`
    below: bool = False  # sits under the panel before it
    limit: float | None = None  # the end of the colour scale; by default, the largest value
    groups: str = ""  # "rows" or "columns": outlines the cells that belong together
    flags: dict[str, Tensor] = field(default_factory=dict)  # "masked" cells are hatched, "marked" ones outlined
    attention: bool = False  # a hover then says which token attends to which
    words: list[list[str]] | None = None  # written in the cells, in place of digits
    power: int = 0  # its digits and its colour scale are in units of ten to this power
    selects: str = ""  # the step that a click reports instead of `name`

    def transposed(self) -> Panel:
        flags = {name: flag.T for name, flag in self.flags.items()}
        return replace(self, values=self.values.T, rows=self.columns, columns=self.rows, flags=flags)

    def payload(self) -> Payload:
        return vars(self) | {
            "values": packed(self.values),
            "rows": vars(self.rows),
            "columns": vars(self.columns),
            "flags": {name: packed(flag, torch.uint8) for name, flag in self.flags.items()},
        }


def payloads(items: Sequence[Panel | str]) -> list[Payload | str]:
    """Panels, and the signs between them."""
    return [item if isinstance(item, str) else item.payload() for item in items]
