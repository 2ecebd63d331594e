"""A labelled matrix, ready to be drawn by `browser/matrix.js`."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from transformer.ui.protocol import Axis as Axis
from transformer.ui.protocol import Matrix, Packed, PackedPanel


def packed(values: Tensor, dtype: torch.dtype = torch.float32) -> Packed:
    """Raw bytes in base64: exact, compact and, unlike JSON, able to carry −∞."""
    return base64.b64encode(values.detach().to(dtype).contiguous().numpy().tobytes()).decode()


@dataclass(frozen=True)
class Panel(Matrix[Tensor]):
    def transposed(self) -> Panel:
        flags = {name: flag.T for name, flag in self.flags.items()}
        return replace(self, values=self.values.T, rows=self.columns, columns=self.rows, flags=flags)

    def payload(self) -> PackedPanel:
        flags = {name: packed(flag, torch.uint8) for name, flag in self.flags.items()}
        fields: dict[str, Any] = vars(self) | {"values": packed(self.values), "flags": flags}
        return PackedPanel(**fields)


def payloads(items: Sequence[Panel | str]) -> list[PackedPanel | str]:
    """Panels, and the signs between them."""
    return [item if isinstance(item, str) else item.payload() for item in items]
