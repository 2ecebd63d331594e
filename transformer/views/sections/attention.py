"""The attention view, and its place as values of the link."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from transformer.trace.address import attention_step
from transformer.trace.arithmetic import total
from transformer.trace.trace import Trace
from transformer.views import attention as view
from transformer.views import blocks, naming, working
from transformer.views.attention_layout import Entry, Layout, has_pieces, layout
from transformer.views.digits import isolated
from transformer.views.panel import Payload
from transformer.views.visit import Visit


def attention(visit: Visit) -> Iterator[blocks.Block]:
    for action in visit.actions_to("attention"):
        visit.place.write(**{name: action[name] for name in ("kind", "layer", "head", "token") if name in action})
        if "hide" in action:
            visit.place.write(ends="hidden" if action["hide"] else None, why=None)
        if "name" in action:
            visit.place.write(why=[action["name"], *action.get("index", ())])
        elif "token" in action:
            visit.place.write(why=None)
    selection, cell, lines = on_screen(visit, read_place(visit))
    data = visit.once_a_run(overview, selection.by_words)
    heads = data["heads"] | view.opened(visit.trace, selection.kind, selection.layer, selection.head)
    yield blocks.view(
        "attention",
        "attention",
        kinds=data["kinds"],
        heads=heads,
        selection=asdict(selection) | cell,
        working=working.working(visit, lines),
        run=visit.fingerprint,
        reveal=visit.place.flag("_reveal"),
    )
    visit.place.write(_reveal=None)


def overview(trace: Trace, with_words: bool) -> Payload:
    ahead = view.all_weights(trace) if view.weight_count(trace) <= view.SENT_AHEAD else {}
    return {"kinds": view.overview(trace, with_words), "heads": ahead}


def on_screen(visit: Visit, selection: view.Selection) -> tuple[view.Selection, Payload, list[working.Line]]:
    """The chosen row, and the picked cell with its arithmetic. One that is not shown leaves the link too."""
    trace, kind = visit.trace, selection.kind
    by_words = selection.by_words and has_pieces(trace, kind)
    shown, has_vectors = layout(trace, kind, selection.hide, by_words), selection.head != view.MEAN and not by_words
    token, picked, lines = selection.token, {}, []
    for part, (step, head) in view.parts_of(trace, kind, selection.layer, max(selection.head, 0)).items():
        if (cell := working.picked(visit, part, trace[step].shape[2:])) is None:
            continue
        row, is_of_a_row = _holding(shown.rows, cell[0]), part not in ("k", "v")
        if has_vectors and (row or not is_of_a_row):
            picked, lines = {"name": part, "index": cell}, [working.cell_line(visit, visit.run, step, (0, head, *cell))]
        elif part == "weights" and row and (column := _holding(shown.columns, cell[1])):
            picked = {"name": part, "index": (row.tokens[0], column.tokens[0])}
            lines = [_merged_line(visit, step, selection.head, row, column)]
        if picked and is_of_a_row:
            token = cell[0]
    token = _nearest_row(shown, token)
    visit.place.write(
        token=token if token or "token" in visit.place else None,
        why=[picked["name"], *picked["index"]] if picked else None,
    )
    return replace(selection, token=token), picked, lines


def _holding(entries: list[Entry], token: int) -> Entry | None:
    return next((entry for entry in entries if token in entry.tokens), None)


def _nearest_row(shown: Layout, token: int) -> int:
    return next((row for row in shown.rows if row.tokens[-1] >= token), shown.rows[-1]).tokens[0]


def _merged_line(visit: Visit, step: str, head: int, row: Entry, column: Entry) -> working.Line:
    """Summed over the key's pieces, and averaged over the query's pieces and, for a layer's mean, over its heads."""
    trace = visit.trace
    heads = range(trace[step].shape[1]) if head == view.MEAN else [head]
    cells = [(0, each, query, key) for each in heads for query in row.tokens for key in column.tokens]
    if len(cells) == 1:
        return working.cell_line(visit, visit.run, step, cells[0])
    summed, count = total(working.operand(trace, step, cell) for cell in cells), len(heads) * len(row.tokens)
    subject = f"{naming.symbol(trace.address(step))}[{isolated(row.label)}, {isolated(column.label)}]"
    return working.Line(subject, summed / count if count > 1 else summed, visit.run)


def read_place(visit: Visit) -> view.Selection:
    """Until the visitor picks a head, it is the clearest one for the sentence, and the link names none."""
    link, trace = visit.place, visit.trace
    layers, clearest = trace.attention_layers(), visit.once_a_run(view.clearest_head)
    kind = link.choice("kind", list(layers), clearest.kind)
    usual = clearest if kind == clearest.kind else view.Selection(kind)
    _, heads, queries, _ = trace[attention_step(kind, 0)].shape
    return view.Selection(
        kind,
        link.number("layer", 0, layers[kind] - 1, usual.layer),
        link.number("head", view.MEAN, heads - 1, usual.head),
        link.number("token", 0, queries - 1),
        link.choice("ends", ("shown", "hidden")) == "hidden",
        link.flag("by_words"),
    )
