"""The arithmetic of a number clicked outside the walkthrough, with operands that lead into it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from transformer.analysis.moved import Moved
from transformer.running.run import Run
from transformer.trace.arithmetic import Constant, Expression, Index, Operand, apply, total
from transformer.trace.trace import Trace
from transformer.ui import naming
from transformer.ui.context import PageContext
from transformer.ui.digits import Writer, isolated
from transformer.ui.page import link_to
from transformer.ui.panel import Panel
from transformer.ui.protocol import Bar, Working
from transformer.ui.url_state import UrlState

OFF = "_off"  # marks a symbol of a run with parts switched off


class Line(NamedTuple):
    subject: str
    expression: Expression
    run: Run | None = None  # where its operands are; None for a pass that the walkthrough cannot show


def picked(context: PageContext, tag: str, shape: Sequence[int], default: Index | None = None) -> Index | None:
    """The link's "why" is a picture's tag and a cell of it, such as "baseline,2,3"."""
    found, _, cell = context.params.get("why").partition(",")
    if found != tag and default is None:
        return None
    return UrlState({"cell": cell} if found == tag else {}).cell("cell", shape, default or ())


def pickable(context: PageContext, tag: str, panel: Panel) -> Panel:
    """A click on it reports its row and column. If it holds the picked cell, it is the `result`, at `index`."""
    cell = picked(context, tag, panel.values.shape)
    rows, columns = replace(panel.rows, dimension=0), replace(panel.columns, dimension=1)
    return replace(panel, name=tag, rows=rows, columns=columns, index=cell or (0, 0), result=cell is not None)


def picked_bar(context: PageContext, tag: str, count: int) -> int | None:
    cell = picked(context, tag, [count])
    return None if cell is None else cell[0]


def bar(label: str, values: Sequence[float], tag: str, place: int, picked_place: int | None) -> Bar:
    """One that can be picked."""
    return Bar(label, values, {"why": f"{tag},{place}"}, picked=place == picked_place)


def working(context: PageContext, lines: Sequence[Line]) -> Working:
    """With no lines, it says what to click."""
    whole, written = context.params.flag("whole"), []
    for subject, expression, run in lines:
        trace = Trace({}) if run is None else context.models.trace(run)
        line = Writer(trace, context.language, whole).line(subject, expression)
        line.leads = link_to("walkthrough", "", run, tour=False).values if run else None
        written.append(line)
    return Working("working", written, whole)


def subject_of(trace: Trace, name: str, cell: Index, mark: str = "") -> str:
    """ "Â[cat, 猫]" """
    entries = []
    for axis, entry in list(zip(trace.axes(name), cell, strict=True))[-2:]:
        is_token = axis in ("token", "query", "key") and trace.transcript.text
        entries.append(
            isolated(naming.distinct(trace.tokens_along(name, axis).labels)[entry]) if is_token else str(entry)
        )
    return f"{naming.symbol(trace.address(name))}{mark}[{', '.join(entries)}]"


def cell_line(context: PageContext, run: Run, name: str, cell: Index, mark: str = "") -> Line:
    """A number that an edit replaced is given as later steps read it."""
    trace = context.models.trace(run)
    why = trace.explain(name, cell)
    is_replaced = why.edited and not math.isclose(why.value, why.expression.value, rel_tol=1e-3, abs_tol=1e-5)
    return Line(subject_of(trace, name, cell, mark), operand(trace, name, cell) if is_replaced else why.expression, run)


def probability_line(context: PageContext, run: Run, position: int, token: int, mark: str = "") -> Line:
    trace = context.models.trace(run)
    label = isolated(context.model.vocabulary.outputs.label(token, trace.target_ids[: position + 1]))
    return Line(f"P{mark}[{label}]", trace.explain("probabilities", (0, position, token)).expression, run)


def mean_of_heads(context: PageContext, run: Run, name: str, query: int, key: int) -> Line:
    trace = context.models.trace(run)
    heads = [operand(trace, name, (0, head, query, key)) for head in range(trace[name].shape[1])]
    return Line(subject_of(trace, name, (0, 0, query, key)), total(heads) / len(heads), run)


def difference(subject: str, after: Line, before: Line) -> list[Line]:
    return [before, after, Line(subject, Constant(after.expression.value) - before.expression.value)]


def moved(context: PageContext, passes: Moved, cell: Index) -> Line:
    return Line(
        context.say("norms.after_less_before"), Constant(passes.after[cell].item()) - passes.before[cell].item()
    )


def operand(trace: Trace, name: str, cell: Index) -> Operand:
    return Operand(name, cell, trace[name][cell].item())


def log_probabilities(trace: Trace, first: int, tokens: Sequence[int]) -> list[Expression]:
    return [apply("ln", operand(trace, "probabilities", (0, first + at, token))) for at, token in enumerate(tokens)]
