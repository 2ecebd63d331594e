"""What the experiment pages have in common: a choice of question, and a link into the walkthrough."""

from collections.abc import Callable, Mapping

import streamlit as st

from transformer.ui import link, words
from transformer.ui.visit import Visit, current
from transformer.ui.words import say


def in_parts(page: str, parts: Mapping[str, Callable[[Visit], None]]) -> None:
    """Shows one part at a time, under its question. Each reruns on its own."""
    visit, key = current(), f"{page}_part"
    if (wanted := link.take_choice("part", list(parts))) is not None:
        st.session_state[key] = wanted
    st.session_state.setdefault(key, next(iter(parts)))
    link.show_notes()
    st.segmented_control(
        say("shell.part"),
        list(parts),
        key=key,
        format_func=words.sayer(f"{page}.tab_"),
        required=True,
        label_visibility="collapsed",
        persist_state="session",
    )
    part: str = st.session_state[key]
    link.write(part=part)
    words.heading(f"{page}.{part}_question")
    with st.container(key=f"{page}-{part}", gap="xsmall"):
        section(parts[part], visit)


@st.fragment
def section(show: Callable[[Visit], None], visit: Visit) -> None:
    with words.problems_shown():
        show(visit)


def see_in_walkthrough(step: str) -> None:
    st.page_link(
        "pages/walkthrough.py", label=say("shell.see_in_walkthrough"), query_params={"step": step, "tour": "off"}
    )


def first_stack(visit: Visit) -> str:
    return "encoder" if visit.model.config.encoder_layers else "decoder"


def head_label(kind: str, layer: int, head: int) -> str:
    return say("shell.head_label", kind=say(f"shell.kind_{kind}"), layer=layer, head=head)
