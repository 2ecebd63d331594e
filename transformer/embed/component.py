"""The Streamlit carrier: a request arrives as a component's trigger value, and its reply leaves as the data."""

from itertools import count
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

import msgspec
import streamlit as st
from msgspec import Struct
from streamlit.errors import StreamlitDuplicateElementKey

from transformer.embed.requests import Envelope, Message
from transformer.embed.view import View

SCRIPT = (Path(__file__).parent / "browser" / "component.js").read_text(encoding="utf-8")

Sent = TypeVar("Sent", bound=Struct)


def embedded(view: View, key: str) -> None:
    """Its requests rerun only its own fragment."""
    for number in count():  # two views of one page may be alike
        try:
            container = st.container(key=f"{key}-{number}")
        except StreamlitDuplicateElementKey:
            continue
        with container:
            return _fragment(view, f"{key}-{number}-view", Envelope(uuid4().hex, start=view.start))


@st.fragment
def _fragment(view: View, key: str, envelope: Envelope) -> None:
    message = received(key, "message", Message)
    reply, file = view.reply(message.request, message.language) if message else (None, b"")
    mount(key, msgspec.structs.replace(envelope, answers=message.id if message else 0, reply=reply), file)


def mark_page(page: str, params: dict[str, str]) -> None:
    """Gives the app's own view the place for this page's body, and the page's values for the address."""
    mount("glass-body", Envelope(page=page, params=params))


def received(key: str, trigger: str, kind: type[Sent]) -> Sent | None:
    try:
        return msgspec.convert(st.session_state.get(key, {}).get(trigger), kind)
    except msgspec.ValidationError:  # most often, nothing was sent
        return None


def mount(key: str, envelope: Envelope, file: bytes = b"") -> None:
    component = st.components.v2.component("glass", js=SCRIPT, isolate_styles=False)
    data = b"\n".join([msgspec.json.encode(msgspec.structs.replace(envelope, key=key)), file])
    component(key=key, data=data, on_message_change=_nothing, on_dialog_change=_nothing)


def _nothing() -> None:
    """Streamlit passes on only the triggers that have a callback."""
