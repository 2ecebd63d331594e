"""Shows a view of `views/browser/` in the page, and collects what the visitor did in it."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from transformer.ui import link, words
from transformer.ui.live import LiveView, Respond
from transformer.ui.routes import ASSETS
from transformer.views import assets
from transformer.views.panel import Panel, Payload, payloads

_LOADER = assets.read("component.js")


def actions(key: str) -> list[Payload]:
    """What was done in the view `key` since the last call. Call it before `show`."""
    answered = st.session_state.get(f"{key}-answered", 0)
    fresh = [action for action in st.session_state.get(key, {}).get("actions") or [] if action["id"] > answered]
    if fresh:
        st.session_state[f"{key}-answered"] = fresh[-1]["id"]
    return fresh


def picked(key: str) -> Any:
    """The last bar or chip that was picked in the view `key`, or None."""
    return next((action["picked"] for action in reversed(actions(key))), None)


def show(view: str, key: str, data: Payload) -> None:
    frame = {
        "view": view,
        "assets": ASSETS,
        "language": words.language(),
        "answered": st.session_state.get(f"{key}-answered", 0),
    }
    component = st.components.v2.component("glass", js=_LOADER, isolate_styles=False)
    component(key=key, data=frame | data, on_actions_change=lambda: None)


def live(view: str, respond: Respond) -> None:
    """Shows a view whose actions go straight to `respond`. Its data's "link" goes into the address bar."""
    answering = st.session_state.setdefault(f"{view}-live", LiveView())
    answering.respond = respond
    data = answering.answer([])
    show(view, view, data)
    link.write(**data["link"])


def panels(key: str, items: Sequence[Panel | str], height: int = 280, **more: object) -> None:
    show("panels", key, {"panels": payloads(items), "height": height, **more})


def bars(key: str, title: str, series: Sequence[str], entries: Sequence[Payload], **more: object) -> None:
    """Each entry has a label, and a value for each series."""
    show("bars", key, {"title": title, "series": series, "bars": entries, **more})


def token_picker(key: str, title: str, labels: Sequence[str], default: int = 0) -> int:
    """The position of the picked token, moved into range if the sentence has shrunk."""
    choice = picked(key)
    position = min(st.session_state.get(f"{key}-position", default) if choice is None else choice, len(labels) - 1)
    if choice is not None:
        st.session_state[f"{key}-position"] = choice
    show("chips", key, {"title": title, "labels": labels, "position": position})
    return int(position)


def chart_data(figure: go.Figure, numbers: pd.DataFrame) -> Payload:
    """`numbers` is what its CSV download holds."""
    rows = json.loads(numbers.to_json(orient="values"))
    return {"figure": json.loads(figure.to_json()), "table": [list(map(str, numbers.columns)), *rows]}


def chart(key: str, figure: go.Figure, numbers: pd.DataFrame) -> None:
    show("chart", key, chart_data(figure, numbers))
