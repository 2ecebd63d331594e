"""Short ways to make the shared blocks, whose types are in `protocol.py`. A screen is a list of blocks."""

from collections.abc import Iterable, Mapping, Sequence

from transformer.text.labels import with_visible_spaces
from transformer.ui.panel import Panel, payloads
from transformer.ui.protocol import (
    Action,
    Block,
    Button,
    Group,
    Heading,
    Link,
    Output,
    OutputPiece,
    Panels,
    Popover,
    Text,
    TextTable,
)
from transformer.ui.url_state import written

Blocks = Iterable[Block | None]

# These two need no shorter way. They are here so that a section finds all its plain blocks in one place.
text = Text
heading = Heading


def as_values(values: Mapping[str, object]) -> dict[str, str | None]:
    """For a link. None removes a value."""
    return {name: None if value is None else written(value) for name, value in values.items()}


def output(label: str, content: str, remark: str = "") -> Output:
    return Output(label, [OutputPiece(with_visible_spaces(content))], remark)


def table(header: Sequence[str], rows: Sequence[Sequence[object]], marked: int | None = None) -> TextTable:
    """A cell may be a list of links."""
    return TextTable(header, [[cell if isinstance(cell, list) else str(cell) for cell in row] for row in rows], marked)


def group(*children: Block | None, style: str = "", key: str = "") -> Group:
    """One under another."""
    return Group([each for each in children if each], style, key)


def row(*children: Block | None, key: str = "") -> Group:
    return group(*children, style="controls", key=key)


def columns(*children: Block, widths: Sequence[int] = ()) -> Group:
    """Side by side where there is room."""
    return Group(children, "columns", widths=widths or [1] * len(children))


def popover(key: str, label: str, *children: Block | None, menu: bool = False, marked: bool = False) -> Popover:
    return Popover(key, label, [each for each in children if each], menu, marked)


def button(
    label: str, sets: Mapping[str, object], action: Action | None = None, primary: bool = False, disabled: bool = False
) -> Button:
    """One that sets values of the link."""
    return Button(label, as_values(sets), action, primary=primary, disabled=disabled)


def link(label: str, page: str, values: Mapping[str, object]) -> Link:
    return Link(label, page, as_values(values))


def panels(key: str, items: Sequence[Panel | str], height: int = 280) -> Panels:
    return Panels(key, payloads(items), height)
