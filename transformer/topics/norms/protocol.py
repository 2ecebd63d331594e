"""The blocks and the actions of the norms by hand. Rows are counted on through all the sentences."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from transformer.ui.protocol import Action, Block


class ResizeSentence(Action):
    """By one token. A sentence after the last is a new one."""

    sentence: int
    more: bool


class ResizeFeatures(Action):
    more: bool


class NormSide(Struct):
    """One norm's result."""

    norm: str
    title: str
    colour: str
    span: Literal["feature", "token", "sentence"]  # the cells that share a statistic
    counts_padding: bool
    is_running: bool  # its statistics were kept from training
    symbols: Sequence[str]
    statistics: Sequence[Sequence[float]]  # [group of cells, symbol]
    outputs: Sequence[Sequence[float]]  # [row, feature]
    moved: Sequence[tuple[int, int]] | None  # the cells that the last edit changed


class Norms(Block):
    key: str
    texts: Sequence[Sequence[str]]
    lengths: Sequence[int]  # of the sentences
    wrong: Sequence[tuple[int, int]]  # cells
    problem: str
    cell: tuple[int, int]
    sides: Sequence[NormSide]  # none while the table cannot be read


class CodeListing(Block):
    key: str
    title: str
    lines: Sequence[str]
