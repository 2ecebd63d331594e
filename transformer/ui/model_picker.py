"""Choosing a model, and bringing one from a folder or the Hub. Nothing downloads without a click on its size."""

from os.path import exists
from pathlib import PurePath

import streamlit as st

from transformer.checkpoints import hub
from transformer.checkpoints.loading import BUNDLED, on_disk
from transformer.errors import InputError
from transformer.ui import hosting, link, words
from transformer.ui.examples import EXAMPLES, example_of
from transformer.ui.memory import model_named
from transformer.ui.words import say

SUGGESTED = (
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-chinese",
    "distilbert/distilgpt2",
    "google-t5/t5-small",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
)
MOST_BROUGHT = 8


def choices() -> list[str]:
    return list(dict.fromkeys([*hosting.OFFERED, *BUNDLED, *st.session_state.get("brought", [])]))


def at_hand(name: str) -> bool:
    """Whether a link may open it: it is on offer, or it is a Hub model that the host has already downloaded."""
    if name in choices():
        return True
    try:
        return hosting.visitor_is_host() and not exists(name) and hub.downloaded(name) is not None
    except InputError:
        return False


def choose(name: str, text: str | None = None) -> None:
    """Makes it the visitor's model on the next run. If it cannot be loaded, this raises and the old one stays."""
    if name not in choices() and not hosting.visitor_is_host():
        raise InputError("not_offered")
    family, state = model_named(name).family, st.session_state
    state["brought"] = list(dict.fromkeys([*state.get("brought", []), name]))[-MOST_BROUGHT:]
    example = example_of(state.get("text", ""))
    if text is None and example is not None and example not in EXAMPLES[family]:
        text = EXAMPLES[family][0].text
    state["chosen"] = {"model": name} if text is None else {"model": name, "text": text, "target": ""}


def read_link() -> None:
    name = link.take("model")
    if name is None:
        return
    try:
        if not at_hand(name):
            raise InputError("not_offered")
        choose(name)
    except InputError:
        link.mistaken("model", name, st.session_state.get("model", choices()[0]))


def picker() -> None:
    def changed() -> None:
        try:
            choose(st.session_state["model"])
        except InputError as error:
            st.session_state["chosen"] = {"model": st.session_state["visit"].model_name, "model_problem": error}

    names = choices()
    short = [PurePath(name).name for name in names]  # without its owner or its folder, if that is unambiguous
    labels = {name: each if each and short.count(each) == 1 else name for name, each in zip(names, short, strict=True)}
    labels["pocket"] = say("shell.pocket")
    st.selectbox(
        say("shell.model"),
        names,
        key="model",
        format_func=labels.__getitem__,
        on_change=changed,
        label_visibility="collapsed",
        width=205,
    )


def ask_for_model(name: str | None = None, text: str | None = None) -> None:
    st.dialog(say("shell.bring_model"))(_bring)(name, text)


def _bring(name: str | None, text: str | None) -> None:
    if not hosting.visitor_is_host():
        words.notice("errors.not_offered")
        return
    if name is None:
        words.explain("shell.bring_model_text")
        name = st.selectbox(
            say("shell.model_id"),
            SUGGESTED,
            index=None,
            accept_new_options=True,
            placeholder=say("shell.model_id_hint"),
        )
    if not name:
        return
    name = name.strip().strip("\"'").removeprefix("https://huggingface.co/")
    with words.problems_shown():
        if name not in choices() and on_disk(name) is None:
            download = hub.plan(name)
            words.explain("shell.download_size", model=name, size=download.size / 1e6)
            if not st.button(say("shell.download"), type="primary"):
                return
            bar = st.progress(0.0)
            hub.fetch(download, lambda received: bar.progress(min(received / max(download.size, 1), 1.0)))
        with st.spinner(say("shell.loading")):
            choose(name, text)
        st.rerun()
