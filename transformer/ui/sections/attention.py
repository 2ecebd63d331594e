"""The attention view, and its part of the link."""

from dataclasses import asdict
from functools import partial

import streamlit as st

from transformer.run import Model
from transformer.trace.transcript import attention_step
from transformer.ui import canvas, link
from transformer.ui.memory import remembered
from transformer.ui.visit import Visit, trace_of
from transformer.views import attention as view
from transformer.views.panel import Payload


def wishes() -> Payload:
    """What the visitor has picked, as fields of a `Selection`. It outlives the sentence and the model."""
    picked: Payload = st.session_state.setdefault("selection", {})
    return picked


def selection_of(visit: Visit, picked: Payload) -> view.Selection:
    """Until the visitor picks a head, it is the clearest one for the sentence."""
    if picked.get("kind") not in visit.trace.attention_layers():
        clearest = view.clearest_head(visit.trace)
        picked = {"layer": clearest.layer, "head": clearest.head} | picked | {"kind": clearest.kind}
    return view.in_range(view.Selection(**picked), visit.trace)


def select(selection: view.Selection) -> None:
    wishes().update(asdict(selection), hide=wishes().get("hide", False))


def read_link(visit: Visit) -> None:
    trace, selection = visit.trace, selection_of(visit, wishes())
    layers = trace.attention_layers()
    kind = link.take_choice("kind", [selection.kind, *layers])
    _, heads, queries, _ = trace[attention_step(kind or selection.kind, 0)].shape
    hide = link.take_choice("ends", ("shown", "hidden"))
    wanted = {
        "kind": kind,
        "layer": link.take_number("layer", 0, layers[kind or selection.kind] - 1),
        "head": link.take_number("head", view.MEAN, heads - 1),
        "token": link.take_number("token", 0, queries - 1),
        "hide": hide and hide == "hidden",
    }
    wishes().update({name: value for name, value in wanted.items() if value is not None})


def overview(model: Model, text: str, target: str | None) -> Payload:
    trace = trace_of(model, text, target)
    return {"kinds": view.overview(trace), "heads": view.weights_ahead(trace)}


def attention(visit: Visit) -> None:
    canvas.live("attention", partial(respond, visit, wishes()))


def respond(visit: Visit, picked: Payload, actions: list[Payload]) -> Payload:
    for action in actions:
        picked |= {name: value for name, value in action.items() if name != "id"}
    selection = selection_of(visit, picked)
    data = remembered(overview, visit.model, visit.text, visit.target)
    fields = asdict(selection)
    return data | {
        "heads": data["heads"] | view.opened(visit.trace, selection.kind, selection.layer, selection.head),
        "selection": fields,
        "run": f"{visit.model_name}|{visit.text}|{visit.target or ''}",
        "link": {name: fields[name] for name in ("kind", "layer", "head", "token")}
        | {"ends": "hidden" if selection.hide else None},
    }
