"""What a saved tour holds."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from transformer.topics.walkthrough.protocol import Walkthrough
from transformer.ui.protocol import Credit, Reading

PackedOperand = tuple[str, str, str, Sequence[int]]  # text, token, name, index
PackedLine = tuple[str, str, Sequence[str | PackedOperand]]  # subject, value, pieces


class SavedCell(Struct, omit_defaults=True):
    lines: Sequence[PackedLine]  # one for each notation
    note: str = ""


class SavedReading(Struct):
    reading: Reading
    findings: Mapping[int, Sequence[PackedLine]]  # the arithmetic of those entries that have it


class SavedScreen(Struct, kw_only=True):
    step: str
    layer: int | None
    head: int | None
    written: int | None
    attention: str  # the kind that it belongs to, if any
    notations: Sequence[Walkthrough]  # with tokens in rows, and in columns
    opens_on: Sequence[int]
    likeliest: Sequence[Sequence[int]]
    cells: Mapping[str, SavedCell]
    readings: Mapping[int, SavedReading]  # by row


class Refusals(Struct):
    """What the file says of a click that it cannot answer."""

    not_in_file: str
    no_arithmetic: str
    parameter: str


class SavedTour(Struct, kw_only=True):
    screens: Sequence[SavedScreen]
    stops: Sequence[int]  # among the screens
    colours: Mapping[str, str]
    parameters: Sequence[str]
    credit: Credit
    pencil: bool
    words: Refusals
