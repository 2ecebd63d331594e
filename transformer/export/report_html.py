"""A report of `check` as HTML: each finding with its evidence as a picture. It needs no scripts."""

from collections.abc import Iterator
from html import escape

import torch

from transformer.catalogue import phrase
from transformer.export.still_matrix import still_matrix
from transformer.own_code.findings import FAULTS, Finding, Report, Table, Words


def parts(result: Report | Finding) -> Iterator[tuple[str, Finding | None]]:
    """Pieces of HTML. A finding comes with its own, so that a link to its lesson can follow it."""
    language = result.language
    if isinstance(result, Finding):
        yield _finding(result), result
        return
    yield f"<p><b>{escape(result.verdict.text(language))}</b></p>", None
    yield from ((_finding(each), each) for each in result.faults)
    if result.notes:
        yield _paragraph(Words("notes"), language), None
        yield from ((_finding(each), each) for each in result.notes)
    if result.skipped:
        items = [f"<li><code>{each.kind}</code> {escape(each.reason.text(language))}</li>" for each in result.skipped]
        yield f"{_paragraph(Words('skipped'), language)}<ul>{''.join(items)}</ul>", None


def lesson_as_call(found: Finding) -> str:
    """It stands in for the link in a notebook that has no kernel."""
    values = [f'{name}="{value}"' for name, value in (found.lesson.parameters | {"lang": found.language}).items()]
    call = f'transformer.show("{found.lesson.page or "course"}", {", ".join(values)})'
    return f"<p>{phrase('notebook.lesson', found.language)}<code>{escape(call)}</code></p>"


def _finding(found: Finding) -> str:
    language = found.language
    lines = [
        f"<p><b>{escape(found.title.text(language))}</b> <code>{found.kind}</code></p>",
        f"<p>{'<br>'.join(escape(each.text(language)) for each in found.place(language))}</p>",
        *(_paragraph(each, language) for each in found.evidence),
        _picture(found.table, language),
        _paragraph(found.cause, language),
    ]
    style = f"border-left: 4px solid {'#d95f02' if found.kind in FAULTS else '#888888'}; padding-left: 12px"
    return f'<div class="tex2jax_ignore" lang="{language}" style="{style}">{"".join(lines)}</div>'


def _picture(table: Table, language: str) -> str:
    rows, columns = (
        (axis.text(language), [each if isinstance(each, str) else each.text(language) for each in labels])
        for axis, labels in ((table.row_axis, table.rows), (table.column_axis, table.columns))
    )
    image = still_matrix(torch.tensor(table.values, dtype=torch.float64), rows, columns, wrong=table.wrong)
    outlines = f"<br>{phrase('notebook.outlined', language)}" if table.wrong else ""
    return f"<p>{image}<br><small>{escape(table.caption.text(language))}{outlines}</small></p>"


def _paragraph(words: Words, language: str) -> str:
    return f"<p>{escape(words.text(language))}</p>"
