"""A screen is a list of blocks: plain data, each drawn by the browser module that its `kind` names."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from transformer.text.labels import with_visible_spaces
from transformer.ui.panel import Panel, Payload, payloads
from transformer.ui.url_state import written

Block = Payload
Blocks = Iterable[Block | None]


def as_values(values: Mapping[str, object]) -> dict[str, str | None]:
    """For a link. None removes a value."""
    return {name: None if value is None else written(value) for name, value in values.items()}


def view(kind: str, key: str, **data: Any) -> Block:
    """`key` tells it from its neighbours, and is where its actions go to."""
    return {"kind": kind, "key": key, **data}


def text(content: str, style: str = "") -> Block:
    """The styles are "lead", "aside", "notice" and "problem"."""
    return {"kind": "text", "text": content, "style": style}


def heading(content: str) -> Block:
    return {"kind": "heading", "text": content}


def output(label: str, content: str | Sequence[Payload], remark: str = "") -> Block:
    """A model's output, with what it is in front and a remark behind."""
    pieces = [{"text": content}] if isinstance(content, str) else content
    pieces = [piece | {"text": with_visible_spaces(piece["text"])} for piece in pieces]
    return {"kind": "output", "label": label, "pieces": pieces, "remark": remark}


def table(header: Sequence[str], rows: Sequence[Sequence[object]], marked: int | None = None) -> Block:
    """A cell may be a list of links. With "wordy", its words are our own: they wrap, and their symbols are typeset."""
    cells = [[cell if isinstance(cell, list) else str(cell) for cell in row] for row in rows]
    return {"kind": "table", "header": header, "rows": cells, "marked": marked}


def progress(done: int, total: int, label: str) -> Block:
    return {"kind": "progress", "done": done, "total": total, "label": label}


def group(*children: Block | None, style: str = "", key: str = "") -> Block:
    """One under another."""
    return {"kind": "group", "key": key, "style": style, "children": [each for each in children if each]}


def row(*children: Block | None, key: str = "") -> Block:
    return group(*children, style="controls", key=key)


def columns(*children: Block, widths: Sequence[int] = ()) -> Block:
    """Side by side where there is room."""
    return group(*children, style="columns") | {"widths": widths or [1] * len(children)}


def popover(key: str, label: str, *children: Block | None, menu: bool = False, marked: bool = False) -> Block:
    """A menu closes when one of its buttons is pressed."""
    return group(*children, key=key) | {"kind": "popover", "label": label, "menu": menu, "marked": marked}


def button(label: str, sets: Mapping[str, object] | None = None, **more: Any) -> Block:
    """It sets values of the link, sends an `action`, saves a `file`, or opens the dialog to `load_model`."""
    return {"kind": "button", "label": label, "sets": sets and as_values(sets), **more}


def link(label: str, page: str, values: Mapping[str, object]) -> Block:
    """To another page, with these values in place of those that it was left with."""
    return {"kind": "link", "label": label, "page": page, "values": as_values(values)}


def panels(key: str, items: Sequence[Panel | str], height: int = 280) -> Block:
    """A click on a panel with a name puts that name and the cell into the link, as "why"."""
    return view("panels", key, panels=payloads(items), height=height)


def bars(key: str, title: str, series: Sequence[str], entries: Sequence[Payload], **more: object) -> Block:
    """Each entry has a label, and a value for each series. With `pickable`, its "id" is the values that it sets."""
    return view("bars", key, title=title, series=series, bars=entries, **more)
