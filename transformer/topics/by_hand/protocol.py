"""The block and the action of attention by hand."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from transformer.ui.protocol import Action, Block, PackedPanel, TokenName, WrittenLine


class FitTables(Action):
    """Fills the tables up until their sizes agree."""


class TypedTable(Struct):
    title: str
    caption: str
    role: str
    band: int
    texts: Sequence[Sequence[str]]
    labels: Sequence[Sequence[str | TokenName]]  # the rows', then the columns'
    wrong: Sequence[Sequence[int]]  # cells


class HeadLines(Struct):
    queries: Sequence[str]
    tokens: Sequence[str]
    weights: Sequence[Sequence[float]]
    query: int
    finding: str


class HeadBand(Struct):
    """Two rows of matrices."""

    first: Sequence[PackedPanel]
    second: Sequence[PackedPanel] = ()
    lines: HeadLines | None = None


class ByHand(Block):
    key: str
    tables: Mapping[str, TypedTable]
    note: str
    problem: str
    remedy: str
    bands: Sequence[HeadBand] = ()  # none while a table cannot be read
    arithmetic: Sequence[WrittenLine] = ()
    explanation: str = ""
