"""The address bar as a link to what is on screen. It is read on arrival at a page, and written after each change."""

from collections.abc import Sequence

import streamlit as st

from transformer.ui import words

FORMAT = "1"


def arrive(page: str) -> None:
    state = st.session_state
    if state.get("link_page") != page:
        state["link_page"], state["link_unread"], state["link_values"] = page, st.query_params.to_dict(), {}
        state["link_notes"] = []
        if (version := take("v")) not in (None, FORMAT):
            mistaken("v", version, FORMAT)


def take(name: str) -> str | None:
    """A value of the link that was opened. Each is handed out once."""
    value: str | None = st.session_state["link_unread"].pop(name, None)
    return value


def take_choice(name: str, options: Sequence[str]) -> str | None:
    value = take(name)
    if value is None:
        return None
    matching = [option for option in options if option.casefold() == value.strip().casefold()]
    if not matching:
        mistaken(name, value, options[0])
    return (matching or options)[0]


def take_number(name: str, low: int, high: int) -> int | None:
    value = take(name)
    if value is None:
        return None
    number = whole_number(value)
    nearest = max(low, 0) if number is None else min(max(number, low), high)
    if nearest != number:
        mistaken(name, value, nearest)
    return nearest


def whole_number(text: str) -> int | None:
    try:
        return int(text)
    except ValueError:
        return None


def mistaken(name: str, value: object, shown: object) -> None:
    st.session_state["link_notes"].append({"name": name, "value": str(value)[:60], "shown": shown})


def show_notes() -> None:
    """In one slot, whether there are notes or not, so that what follows keeps its place on the page."""
    notes, st.session_state["link_notes"] = st.session_state["link_notes"], []
    with st.empty():
        if notes:
            words.text(" ".join(words.say("shell.link_mistake", **note) for note in notes), "notice")


def write(**values: object) -> None:
    """Adds to the link. None removes a value."""
    st.session_state["link_values"].update(values)


def publish() -> None:
    """Puts it in the address bar: once a run, since each change makes the browser redraw the page."""
    known = st.session_state["link_values"]
    wanted = {name: str(value) for name, value in known.items() if value is not None} | {"v": FORMAT}
    if wanted != st.query_params.to_dict():
        st.query_params.from_dict(wanted)
