"""What the student reads: sentences, small tables and lines of arithmetic, as text and as HTML."""

import re
from dataclasses import dataclass
from html import escape
from typing import Literal, NamedTuple

from torch import Tensor

Status = Literal["right", "wrong", "unfinished"]

SIGNS = {"right": "✓", "wrong": "✗", "unfinished": "✎"}
COLOURS = {"right": "#2e9e6b", "wrong": "#e0663a", "unfinished": "#8a8f98"}  # all show on light and on dark
MONOSPACE = "font-family:ui-monospace,Menlo,Consolas,monospace"


def number(value: float) -> str:
    if isinstance(value, bool):
        return str(value)
    text = f"{round(value, 3) + 0:.3f}".rstrip("0").rstrip(".") if abs(value) < 1e7 else f"{value:.3g}"
    return text.replace("-", "−").replace("inf", "∞").replace("nan", "NaN")


class Table(NamedTuple):
    caption: str
    cells: Tensor  # [row, column]
    marked: tuple[int, ...] | None = None

    def rows(self) -> list[list[tuple[str, bool]]]:
        return [
            [(number(value), (row, column) == self.marked) for column, value in enumerate(values)]
            for row, values in enumerate(self.cells.tolist())
        ]

    def text(self) -> str:
        rows = [[f"[{text}]" if marked else f"{text} " for text, marked in row] for row in self.rows()]
        width = 2 + max(len(text) for row in rows for text in row)
        return "\n".join([self.caption, *("".join(text.rjust(width) for text in row).rstrip() for row in rows)])

    def html(self) -> str:
        plain = "padding:2px 8px;text-align:right;border:1px solid #8885"
        mark = f";font-weight:bold;outline:2px solid {COLOURS['wrong']};outline-offset:-2px"
        rows = "".join(
            '<tr style="background:none">'
            + "".join(f'<td style="{plain}{mark * marked}">{text}</td>' for text, marked in row)
            + "</tr>"
            for row in self.rows()
        )
        style = f"{MONOSPACE};color:inherit;font-size:13px;border-collapse:collapse;margin:2px 0"
        table = f'<table style="{style}">{rows}</table>'
        return f'<div><div style="opacity:.75">{escape(self.caption)}</div>{table}</div>'


class Tables(NamedTuple):
    tables: list[Table]

    def text(self) -> str:
        return "\n".join(table.text() for table in self.tables)

    def html(self) -> str:
        tables = "".join(table.html() for table in self.tables)
        return f'<div style="display:flex;flex-wrap:wrap;gap:6px 24px;margin:8px 0">{tables}</div>'


class Lines(NamedTuple):
    """Shown letter for letter: arithmetic, or the student's own text."""

    lines: list[str]

    def text(self) -> str:
        return "\n".join(f"  {line}" for line in self.lines)

    def html(self) -> str:
        lines = "".join(f'<div style="padding-left:2em;text-indent:-2em">{escape(line)}</div>' for line in self.lines)
        return (
            f'<div style="{MONOSPACE};margin:8px 0;padding:6px 10px;background:#8882;border-radius:4px">{lines}</div>'
        )


class Sentence(NamedTuple):
    """Code stands between backticks."""

    words: str
    bold: bool = False

    def text(self) -> str:
        return self.words

    def html(self) -> str:
        words = re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(self.words))
        return f'<div style="margin:6px 0{";font-weight:600" * self.bold}">{words}</div>'


Block = Sentence | Lines | Tables


@dataclass(frozen=True, repr=False)
class Feedback:
    status: Status
    title: str
    blocks: tuple[Block, ...] = ()
    mistake: str | None = None  # the known mistake that was named
    output: str | None = None  # the translation, if one was made

    @property
    def passed(self) -> bool:
        return self.status == "right"

    def _parts(self) -> list[Block]:
        return [Sentence(f"{SIGNS[self.status]} {self.title}", bold=True), *self.blocks]

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, (block.text() for block in self._parts())))

    def _repr_html_(self) -> str:
        style = f"border-left:4px solid {COLOURS[self.status]};padding:2px 14px;max-width:52em;overflow-x:auto"
        blocks = "".join(block.html() for block in self._parts())
        # The classes keep a notebook from reading "$5 and $6" as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style};line-height:1.5">{blocks}</div>'
