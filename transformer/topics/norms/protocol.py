"""The block and the action of the norms by hand."""

from collections.abc import Sequence

from msgspec import Struct

from transformer.ui.protocol import Action, Block, PackedPanel, WrittenLine


class Resize(Action):
    rows: int
    columns: int


class NormSide(Struct):
    norm: str
    title: str
    text: str
    panels: Sequence[PackedPanel | str]


class Norms(Block):
    key: str
    texts: Sequence[Sequence[str]]
    most: int
    wrong: Sequence[Sequence[int]]  # cells
    problem: str
    whole: bool
    sides: Sequence[NormSide] = ()  # none while the table cannot be read
    arithmetic: Sequence[WrittenLine] = ()
    notes: Sequence[str] = ()
