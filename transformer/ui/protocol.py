"""What travels between Python and the browser: blocks one way, and actions the other.

A topic's own types are in its own `protocol.py`. `npm run build` writes all of them into `browser/protocol.d.ts`,
so these files import nothing that is slow to load.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, Literal, TypeVar

from msgspec import UNSET, Meta, Struct, UnsetType

from transformer.text.labels import distinct

Changes = Mapping[str, str | None]  # to the values of a link; None removes one
Packed = str  # a tensor's bytes, in base64
Plotly = Annotated[dict[str, Any], Meta(extra_json_schema={"tsType": "any"})]  # a trace or a layout of plotly.js
Scale = Literal["signed", "weights", "mask", "plain"]
Numbers = TypeVar("Numbers")


def snake_case(name: str) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", name).lower()


class Block(Struct, tag_field="kind", tag=snake_case):
    """One part of a screen. Its `key`, if it has one, tells it from its neighbours, and is where its actions go."""


class Action(Struct, tag_field="do", tag=snake_case, kw_only=True, forbid_unknown_fields=True):
    """Something that the visitor did. Its types are checked on arrival, and its ranges where it is applied."""

    to: str = ""  # a block's key


# Actions


class Nudge(Action):
    """It says only that the time has come: to do the next piece of a long job, or to mark an answer."""


class Enter(Action):
    """From a control that `acts`."""

    value: str


class ChooseModel(Action):
    model: str
    text: str | None = None  # an example's sentence


class Teach(Action):
    """One training step."""


class Forget(Action):
    """Takes back every training step."""


class PickCell(Action):
    name: str
    index: Annotated[Sequence[int], Meta(max_length=8)]
    history: bool = False  # Back returns to where it was picked from


class ToggleWhole(Action):
    """Writes long sums out, or shortens them again."""


class EditCell(Action):
    row: int
    column: int
    text: str
    table: str = ""


class PasteCells(Action):
    row: int
    column: int
    text: str
    table: str = ""


class RenameToken(Action):
    token: int
    text: str
    table: str = ""


class Poll(Struct):
    action: Action
    after: int  # milliseconds


# Words and layout


class Text(Block):
    text: str
    style: Literal["", "lead", "aside", "notice", "problem", "right"] = ""


class Heading(Block):
    text: str


class Link(Block):
    """To another page, with these values in place of those that it was left with."""

    label: str
    page: str
    values: Changes


class OutputPiece(Struct, omit_defaults=True):
    text: str
    hint: str = ""
    page: str = ""  # where it leads
    values: Changes | None = None


class Output(Block):
    """A model's output, with what it is in front and a remark behind."""

    label: str
    pieces: Sequence[OutputPiece]
    remark: str = ""
    key: str = ""


class TextTable(Block, tag="table"):
    header: Sequence[str]
    rows: Sequence[Sequence[str | Sequence[Link]]]
    marked: int | None = None


class Progress(Block):
    done: int
    total: int
    label: str


class Group(Block):
    children: Sequence[Block]
    style: str = ""
    key: str = ""
    widths: Sequence[int] = ()  # of columns


class Popover(Block):
    key: str
    label: str
    children: Sequence[Block]
    menu: bool = False  # it closes when one of its buttons is pressed
    marked: bool = False


class Credit(Struct):
    """Whose numbers these are, for a title."""

    model: str
    sentence: str


# Controls


class DialogRequest(Struct):
    """Opens the model dialog. A button for one example names that example's model and sentence."""

    model: str | None = None
    text: str | None = None


class Button(Block):
    """It sets values of the link, sends an action, saves a file, or opens the model dialog."""

    label: str
    sets: Changes | None = None
    action: Action | None = None
    file: str = ""
    load_model: DialogRequest | None = None
    primary: bool = False
    disabled: bool = False
    hint: str = ""


class Field(Block):
    """A control. It sets the value of the link that its key names."""

    key: str
    label: str
    value: str
    clears: Sequence[str] = ()  # the values that a change makes meaningless
    bare: bool = False  # only a screen reader gets the label
    acts: bool = False  # it sends `Enter`, and sets nothing
    disabled: bool = False


class Slider(Field, kw_only=True):
    stops: Sequence[str]


class NumberBox(Field, kw_only=True, tag="number"):
    low: int
    high: int


class Select(Field, kw_only=True):
    options: Sequence[tuple[str, str]]


class Tabs(Field, kw_only=True):
    options: Sequence[tuple[str, str]]


class Checkbox(Field):
    pass


class Checklist(Field, kw_only=True):
    options: Sequence[tuple[str, str]]
    locked: Sequence[str]


class Textbox(Field):
    placeholder: str = ""
    lines: int = 0


class Chips(Block):
    key: str
    title: str
    labels: Sequence[str]
    position: int


# Pictures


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
class Matrix(Generic[Numbers]):
    title: str
    values: Numbers  # [row, column]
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
    flags: dict[str, Numbers] = field(default_factory=dict)  # "masked" cells are hatched, "marked" ones outlined
    attention: bool = False  # a hover then says which token attends to which
    words: list[list[str]] | None = None  # written in the cells, in place of digits
    power: int = 0  # its digits and its colour scale are in units of ten to this power
    selects: str = ""  # the step that a click reports instead of `name`


@dataclass(frozen=True)
class PackedPanel(Matrix[Packed]):
    """A `Panel`, as it is sent."""


class Panels(Block):
    """Matrices, and the signs between them. A click on one with a name puts name and cell into the link, as "why"."""

    key: str
    panels: Sequence[PackedPanel | str]
    height: int


class Bar(Struct):
    label: str
    values: Sequence[float]  # one for each series
    sets: Changes | None = None  # when it is clicked
    picked: bool = False
    token: int = -1  # the id of the token that it stands for, if any
    chosen: bool = False  # it gets a tick


class Bars(Block):
    key: str
    title: str
    series: Sequence[str]
    bars: Sequence[Bar]
    limit: float | None = None
    signed: bool = False


class Figure(Struct):
    data: Sequence[Plotly]
    layout: Plotly


class Chart(Block):
    key: str
    figure: Figure
    table: Sequence[Sequence[str | float | None]]  # for its CSV download
    narrowest: int  # with fewer pixels than this, it scrolls


class TokenName(Struct):
    """A table's label that can be typed."""

    text: str
    wrong: bool


# Arithmetic


class WrittenNumber(Struct, omit_defaults=True):
    """An operand, which leads to its own cell; or the `rest` of a long sum."""

    text: str
    name: str = ""
    index: tuple[int, ...] = ()
    role: str = ""
    token: str = ""
    rest: bool = False


class WrittenLine(Struct, omit_defaults=True):
    subject: str
    pieces: list[str | WrittenNumber]
    value: str
    long: bool
    leads: Changes | UnsetType | None = UNSET  # its operands lead to this run; None: nowhere; unset: within its block


class Working(Block):
    key: str
    lines: Sequence[WrittenLine]
    whole: bool


class Source(Struct):
    file: str
    line: int
    code: str


class ReadingEntry(Struct):
    label: str
    value: float | None
    action: Action
    picked: bool = False


class Reading(Struct):
    """One readable thing beside a step's picture."""

    text: str
    entries: Sequence[ReadingEntry]


class Fed(Struct):
    """The decoder's input up to one position, and the token that came of it."""

    labels: Sequence[str]
    position: int
    next: str


class Scene(Struct, kw_only=True):
    """Everything that is shown about one step."""

    title: str
    text: str
    panels: Sequence[PackedPanel | str]
    turns: bool  # the notation changes it
    reads_head: bool = False  # the chosen head changes it, though its result has no heads
    formula: Sequence[tuple[str, str]] = ()  # text and role
    source: Source | None = None
    quote: str = ""
    arithmetic: Sequence[WrittenLine] = ()
    note: str = ""
    reading: Reading | None = None
    fed: Fed | None = None
    candidates: Bars | None = None
