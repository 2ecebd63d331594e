"""The attention view, and its place as values of the link."""

from collections.abc import Iterator
from dataclasses import asdict

from transformer.trace.address import attention_step
from transformer.trace.trace import Trace
from transformer.views import attention as view
from transformer.views import blocks, working
from transformer.views.panel import Payload
from transformer.views.visit import Visit


def attention(visit: Visit) -> Iterator[blocks.Block]:
    for action in visit.actions_to("attention"):
        visit.place.write(**{name: action[name] for name in ("kind", "layer", "head", "token") if name in action})
        if "hide" in action:
            visit.place.write(ends="hidden" if action["hide"] else None)
        if "name" in action:
            visit.place.write(why=[action["name"], *action.get("index", ())])
        elif "token" in action:
            visit.place.write(why=None)
    selection = read_place(visit)
    data = visit.once_a_run(overview)
    heads = data["heads"] | view.opened(visit.trace, selection.kind, selection.layer, selection.head)
    cell, lines = picked_cell(visit, selection)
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


def overview(trace: Trace) -> Payload:
    ahead = view.all_weights(trace) if view.weight_count(trace) <= view.SENT_AHEAD else {}
    return {"kinds": view.overview(trace), "heads": ahead}


def picked_cell(visit: Visit, selection: view.Selection) -> tuple[Payload, list[working.Line]]:
    is_mean = selection.head == view.MEAN
    for part, (step, head) in view.parts_of(
        visit.trace, selection.kind, selection.layer, max(selection.head, 0)
    ).items():
        cell = working.picked(visit, part, visit.trace[step].shape[2:])
        if cell is not None and not is_mean:
            return {"name": part, "index": cell}, [working.cell_line(visit, visit.run, step, (0, head, *cell))]
        if cell is not None and part == "weights":
            return {"name": part, "index": cell}, [working.mean_of_heads(visit, visit.run, step, *cell)]
    return {}, []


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
    )
