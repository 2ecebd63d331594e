"""Results as shaded tables, for a notebook. They need no scripts."""

import math
from collections.abc import Sequence
from html import escape

from transformer.catalogue import phrase
from transformer.running.attribution import Attribution
from transformer.running.patching import Patches
from transformer.trace.address import Address
from transformer.trace.arithmetic import Explanation
from transformer.trace.lens import Lens
from transformer.trace.trace import Trace
from transformer.ui.digits import Writer, number

POSITIVE, NEGATIVE = "217,95,2", "38,118,205"


def lens(result: Lens) -> str:
    _, words, chances = result.likeliest()
    columns = (result.transcript.target or result.transcript.source).labels[: len(words[0])]
    return table(phrase("meaning.lens_text", "en"), result.names[::-1], columns, chances, 1, words)


def attribution(result: Attribution) -> str:
    return table(phrase("meaning.attribution_caption", "en"), result.written, result.read, result.tolist())


def patches(result: Patches) -> str:
    own, donor = result.attrs["choices"]
    caption, tables = phrase("meaning.patch_caption", "en", own=own, donor=donor), []
    if result.columns.name == "head":
        heads = [phrase("browser.head_number", "en", number=head) for head in result.columns]
        return table(caption, list(result.index[::-1]), heads, result.values[::-1].tolist(), 1)
    for stack, tokens in result.attrs["tokens"].items():
        if steps := [step for step in result.index[::-1] if Address.parse(step).stack == stack]:
            tables.append(table(caption, steps, tokens, result.loc[steps].iloc[:, : len(tokens)].values.tolist(), 1))
    return "".join(tables)


def table(
    caption: str,
    rows: Sequence[str],
    columns: Sequence[str],
    values: Sequence[Sequence[float]],
    limit: float | None = None,
    words: Sequence[Sequence[str]] | None = None,
) -> str:
    limit = limit or max((abs(each) for row in values for each in row if math.isfinite(each)), default=0) or 1

    def cell(row: int, column: int) -> str:
        value = values[row][column]
        shade = f"rgba({NEGATIVE if value < 0 else POSITIVE},{0.7 * min(1, abs(value) / limit):.2f})"
        text = f"{escape(words[row][column])} <small>{value:.2f}</small>" if words else f"{value:.2f}"
        return f'<td style="background: {shade}" title="{number(value)}">{text}</td>'

    header = "".join(f"<th>{escape(each)}</th>" for each in ("", *columns))
    body = "".join(
        f"<tr><th>{escape(name)}</th>{''.join(cell(row, column) for column in range(len(columns)))}</tr>"
        for row, name in enumerate(rows)
    )
    return f"<table><caption>{escape(caption)}</caption><tr>{header}</tr>{body}</table>"


def one_line(explanation: Explanation) -> str:
    line = Writer(Trace({}), "en").line(f"{explanation.name}{list(explanation.index)}", explanation.expression)
    digits = "".join(piece if isinstance(piece, str) else piece.text for piece in line.pieces)
    note = f" ({phrase('steps.edited', 'en', value=number(explanation.value))})" * explanation.edited
    return " = ".join(filter(None, [line.subject, digits, line.value])) + note
