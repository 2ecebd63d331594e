"""The walkthrough's block and actions."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from transformer.ui.protocol import Action, Block, Link, Scene


class Move(Action):
    by: int


class Seek(Action):
    position: int  # on the route


class Jump(Action):
    step: str


class GoBack(Action):
    """Along the operands that were followed."""


class PickFinding(Action):
    finding: int


class ChooseHead(Action):
    """What is None stays as it is."""

    layer: int | None = None
    head: int | None = None


class ChooseWritten(Action):
    position: int  # in the decoder's input


class Toggle(Action):
    setting: Literal["touring", "columns", "code"]


class DiagramBox(Struct):
    kind: str
    label: str
    steps: list[str]
    layered: bool
    on: bool


class DiagramColumn(Struct):
    title: str
    layer: str
    boxes: Sequence[DiagramBox]


class Sibling(Struct):
    """A step of the current box."""

    step: str
    label: str
    role: str


class Offers(Struct):
    """Which controls change this screen."""

    layer: bool
    head: bool
    notation: bool


class Walkthrough(Block, kw_only=True):
    key: str = "walkthrough"
    scene: Scene
    offers: Offers
    step: str
    whereabouts: str
    attempt: str
    experiment: Link | None
    diagram: Sequence[DiagramColumn]
    siblings: Sequence[Sibling]
    route: Sequence[str]
    position: int
    at_end: bool
    layer: int
    layers: int
    head: int
    heads: int
    touring: bool
    columns: bool
    code: bool
    whole: bool
    back: str
    pencil: bool = False  # the model is small enough that every cell keeps its digits
    onward: Link | None = None
    backward: bool = False
    guided: bool = False  # the course's own buttons move on
    taught_at: Mapping[str, Link] = {}  # in the course, the stop that a step's button leads to
