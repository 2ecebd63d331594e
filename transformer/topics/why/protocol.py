"""The block that shows when each output can be computed."""

from collections.abc import Sequence

from msgspec import Struct

from transformer.ui.protocol import Block


class Lane(Struct):
    name: str
    ticks: Sequence[int]


class Schedule(Block):
    key: str
    labels: Sequence[str]
    rows: Sequence[Lane]
