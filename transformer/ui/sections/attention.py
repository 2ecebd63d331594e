"""The attention view, and its part of the link."""

from dataclasses import asdict, replace
from typing import Any

import streamlit as st

from transformer.run import Model
from transformer.trace.transcript import attention_step
from transformer.ui import canvas, link
from transformer.ui.memory import remembered
from transformer.ui.visit import Visit, trace_of
from transformer.views import attention as view
from transformer.views.panel import Payload


def selection_of(visit: Visit) -> view.Selection:
    """Until the visitor picks a head, it is the clearest one for the sentence."""
    return view.in_range(st.session_state.get("selection", view.Selection()), visit.trace)


def select(selection: view.Selection) -> None:
    st.session_state["selection"] = selection


def read_link(visit: Visit) -> None:
    trace, selection = visit.trace, selection_of(visit)
    layers = trace.attention_layers()
    kind = link.take_choice("kind", [selection.kind, *layers])
    _, heads, queries, _ = trace[attention_step(kind or selection.kind, 0)].shape
    hide = link.take_choice("ends", ("shown", "hidden"))
    wanted: dict[str, Any] = {
        "kind": kind,
        "layer": link.take_number("layer", 0, layers[kind or selection.kind] - 1),
        "head": link.take_number("head", view.MEAN, heads - 1),
        "token": link.take_number("token", 0, queries - 1),
        "hide": hide and hide == "hidden",
    }
    if given := {name: value for name, value in wanted.items() if value is not None}:
        select(replace(selection, **given))


def overview(model: Model, text: str, target: str | None) -> Payload:
    trace = trace_of(model, text, target)
    return {"kinds": view.overview(trace), "heads": view.weights_ahead(trace)}


def attention(visit: Visit) -> None:
    for action in canvas.actions("attention"):
        select(replace(selection_of(visit), **{name: value for name, value in action.items() if name != "id"}))
    selection = selection_of(visit)
    data = remembered(overview, visit.model, visit.text, visit.target)
    heads = data["heads"] | view.opened(visit.trace, selection.kind, selection.layer, selection.head)
    run = f"{visit.model_name}|{visit.text}|{visit.target or ''}"
    canvas.show("attention", "attention", data | {"heads": heads, "selection": asdict(selection), "run": run})
    link.write(
        kind=selection.kind,
        layer=selection.layer,
        head=selection.head,
        token=selection.token,
        ends="hidden" if selection.hide else None,
    )
