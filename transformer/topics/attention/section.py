"""The attention view, and its place as values of the link."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from transformer.analysis.heads import clearest_head
from transformer.topics.attention import maps as view
from transformer.topics.attention.layout import Entry, Layout, has_pieces, layout
from transformer.topics.attention.protocol import (
    Attention,
    AttentionKind,
    Heads,
    HideEnds,
    OpenHead,
    PickRow,
    Selection,
)
from transformer.trace.address import Head, attention_step
from transformer.trace.arithmetic import Index, total
from transformer.trace.trace import Trace
from transformer.ui import blocks, cell_explanation, naming
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated
from transformer.ui.protocol import Action, PickCell
from transformer.ui.url_state import UrlState

Explain = Callable[[str, Index], cell_explanation.Line]  # a step's cell → its arithmetic


def attention(context: PageContext) -> Iterator[blocks.Block]:
    for action in context.actions_to("attention"):
        act(action, context.params)
    explain = partial(cell_explanation.cell_line, context, context.run)
    selection, lines = on_screen(context, context.trace, read_place(context), explain)
    kinds, sent_ahead = context.once_a_run(overview, selection.by_words)
    heads = sent_ahead | view.opened(context.trace, selection.kind, selection.layer, selection.head)
    working = cell_explanation.working(context, lines)
    yield Attention(kinds, heads, selection, working, context.fingerprint, reveal=context.params.flag("_reveal"))
    context.params.write(_reveal=None)


def act(action: Action, params: UrlState) -> None:
    match action:
        case OpenHead(kind, layer, head):
            params.write(kind=kind, layer=layer, head=head)
        case HideEnds(hide):
            params.write(ends="hidden" if hide else None, why=None)
        case PickRow(token):
            params.write(token=token, why=None)
        case PickCell("weights", [token, key]):
            params.write(token=token, why=["weights", token, key])
        case PickCell(part, cell):
            params.write(why=[part, *cell])


def overview(trace: Trace, with_words: bool) -> tuple[list[AttentionKind], Heads]:
    ahead = view.all_weights(trace) if view.weight_count(trace) <= view.SENT_AT_ONCE else {}
    return view.overview(trace, with_words), ahead


def on_screen(
    context: PageContext, trace: Trace, selection: Selection, explain: Explain
) -> tuple[Selection, list[cell_explanation.Line]]:
    """The chosen row, and the picked cell with its arithmetic. One that is not shown leaves the link too."""
    kind = selection.kind
    by_words = selection.by_words and has_pieces(trace, kind)
    shown, has_vectors = layout(trace, kind, selection.hide, by_words), selection.head != view.MEAN and not by_words
    token, lines = selection.token, []
    for part, (step, head) in view.parts_of(trace, kind, selection.layer, max(selection.head, 0)).items():
        if (cell := cell_explanation.picked(context, part, trace[step].shape[2:])) is None:
            continue
        row, is_of_a_row = _holding(shown.rows, cell[0]), part not in ("k", "v")
        if has_vectors and (row or not is_of_a_row):
            selection = replace(selection, name=part, index=cell)
            lines = [explain(step, (0, head, *cell))]
        elif part == "weights" and row and (column := _holding(shown.columns, cell[1])):
            selection = replace(selection, name=part, index=(row.tokens[0], column.tokens[0]))
            lines = [_merged_line(trace, step, selection.head, row, column, explain)]
        if selection.index and is_of_a_row:
            token = cell[0]
    token = _nearest_row(shown, token)
    context.params.write(
        token=token if token or "token" in context.params else None,
        why=[selection.name, *selection.index] if selection.index else None,
    )
    return replace(selection, token=token), lines


def _holding(entries: list[Entry], token: int) -> Entry | None:
    return next((entry for entry in entries if token in entry.tokens), None)


def _nearest_row(shown: Layout, token: int) -> int:
    return next((row for row in shown.rows if row.tokens[-1] >= token), shown.rows[-1]).tokens[0]


def _merged_line(
    trace: Trace, step: str, head: int, row: Entry, column: Entry, explain: Explain
) -> cell_explanation.Line:
    """Summed over the key's pieces, and averaged over the query's pieces and, for a layer's mean, over its heads."""
    heads = range(trace[step].shape[1]) if head == view.MEAN else [head]
    cells = [(0, each, query, key) for each in heads for query in row.tokens for key in column.tokens]
    first = explain(step, cells[0])
    if len(cells) == 1:
        return first
    summed, count = total(cell_explanation.operand(trace, step, cell) for cell in cells), len(heads) * len(row.tokens)
    subject = f"{naming.symbol(trace.address(step))}[{isolated(row.label)}, {isolated(column.label)}]"
    return cell_explanation.Line(subject, summed / count if count > 1 else summed, first.run)


def read_place(context: PageContext) -> Selection:
    """Until the visitor picks a head, it is the clearest one for the sentence, and the link names none."""
    return read_selection(context.params, context.trace, context.once_a_run(clearest_head))


def read_selection(params: UrlState, trace: Trace, clearest: Head) -> Selection:
    layers = trace.attention_layers()
    kind = params.choice("kind", list(layers), clearest.kind)
    usual = clearest if kind == clearest.kind else Head(kind, 0, 0)
    _, heads, queries, _ = trace[attention_step(kind, 0)].shape
    return Selection(
        kind,
        params.number("layer", 0, layers[kind] - 1, usual.layer),
        params.number("head", view.MEAN, heads - 1, usual.head),
        params.number("token", 0, queries - 1),
        params.choice("ends", ("shown", "hidden")) == "hidden",
        params.flag("by_words"),
    )
