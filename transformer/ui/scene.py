"""Everything that the walkthrough shows about one step: words, formula, source, matrices and arithmetic."""

import re
from dataclasses import replace
from pathlib import PurePath

from transformer.catalogue import phrase
from transformer.trace.operations import Linear, Running
from transformer.trace.operations.base import SameAxes
from transformer.trace.recorder import Step
from transformer.ui import naming
from transformer.ui.digits import Writer, isolated, number
from transformer.ui.matrix_slices import MatrixSlices
from transformer.ui.operations import VIEWS, View
from transformer.ui.panel import Panel, payloads
from transformer.ui.protocol import Scene, Source


def lesson_text(key: str, language: str, columns: bool) -> str:
    """Lessons say {row} and {column}, which trade places with the notation."""
    row, column = (phrase(f"steps.{word}", language) for word in (("column", "row") if columns else ("row", "column")))
    return phrase(key, language, row=row, column=column)


def step_scene(slices: MatrixSlices, columns: bool, whole: bool, lesson: str = "") -> Scene:
    """`lesson` is how the keys of its title and text begin, if not as in the forward pass."""
    trace, name, language = slices.trace, slices.name, slices.language
    lesson = lesson or f"steps.{naming.lesson(trace, name)}"
    step = trace.step(name)
    view = VIEWS[step.operation.kind](step.operation, slices)
    result = slices.result()
    turns = result.scale != "plain"  # ids alone stand side by side in either notation
    if columns and turns:
        view, result = turned(view), result.transposed()
    explanation = trace.explain(name, slices.cell)
    writer = Writer(trace, language, whole, columns, swap_factors=columns and view.in_columns is not None)

    operands = [_leading_to(result, each, slices) for each in view.operands]
    if columns and view.in_columns:
        operands[0], operands[2] = operands[2], operands[0]
    return Scene(
        title=phrase(f"{lesson}_title", language),
        text=lesson_text(f"{lesson}_text", language, columns),
        formula=[(result.title, result.role), (" = ", ""), *right_side(view)] if view.formula else [],
        source=source_of(step),
        quote=trace.transcript.text if lesson == "steps.tokens" else "",
        panels=payloads([*operands, view.sign, result] if operands else [result]),
        arithmetic=[writer.line(cell_name(result), explanation.expression)],
        note=phrase("steps.edited", language, value=number(explanation.value)) if explanation.edited else "",
        turns=turns,
    )


def parameter_scene(slices: MatrixSlices, reader: str, columns: bool) -> Scene:
    """It stands as it does in the step that reads it. A linear layer's matrix is W in either notation."""
    trace, language = slices.trace, slices.language
    operation = trace.step(reader).operation if reader in trace else None
    panel, turns = slices.parameter(), not (isinstance(operation, Linear) and len(slices.cell) == 2)
    if columns and turns:
        panel = panel.transposed()
    rows, across = (
        replace(axis, name=axis.name and phrase(f"browser.{name}", language))
        for axis, name in ((panel.rows, "row"), (panel.columns, "column"))
    )
    panel = replace(panel, rows=rows, columns=across)
    explanation = trace.explain(slices.name, slices.cell)
    return Scene(
        title=phrase("steps.parameter_title", language),
        text=phrase("steps.statistic_text" if isinstance(operation, Running) else "steps.parameter_text", language),
        panels=payloads([panel]),
        arithmetic=[Writer(trace, language).line(cell_name(panel), explanation.expression)],
        turns=turns,
    )


def _leading_to(result: Panel, item: Panel | str, slices: MatrixSlices) -> Panel | str:
    """Where a step works cell by cell, a click on an operand's cell selects what it became."""
    trace = slices.trace
    if isinstance(item, str) or not isinstance(trace.step(result.name).operation, SameAxes):
        return item
    return replace(item, selects=result.name) if trace.tensor(item.name).shape == trace[result.name].shape else item


def turned(view: View) -> View:
    """The same view with tokens in columns. A weight matrix in a product gains or loses its ᵀ."""

    def turn(panel: Panel) -> Panel:
        title = panel.title
        if view.in_columns and title.startswith(("W", "E")):
            title = f"{title}ᵀ".removesuffix("ᵀᵀ")
        return replace(panel.transposed(), title=title, below=False)

    operands = [item if isinstance(item, str) else turn(item) for item in view.operands]
    return replace(view, formula=view.in_columns or view.formula, operands=operands)


def source_of(step: Step) -> Source:
    return Source(PurePath(step.file).name, step.line_number, step.source)


def right_side(view: View) -> list[tuple[str, str]]:
    """The formula, as (text, role) pieces."""
    panels = [item for item in view.operands if isinstance(item, Panel)]
    pieces = []
    for place, part in enumerate(re.split(r"\{(\d)\}", view.formula)):
        pieces.append((panels[int(part)].title, panels[int(part)].role) if place % 2 else (part, ""))
    return pieces


def cell_name(panel: Panel) -> str:
    """ "A[cat, 3]": the selected cell, by its row and column as they are drawn."""
    names = []
    for axis in (panel.rows, panel.columns):
        if axis.name and axis.dimension is not None:
            entry = panel.index[axis.dimension]
            names.append(isolated(axis.labels[axis.indices.index(entry)]) if axis.labels else str(entry))
    return f"{panel.title}[{', '.join(names)}]" if names else panel.title
