"""The host brings a model from a folder or the Hub. Nothing downloads without a click on its size."""

from html import escape
from typing import Any
from uuid import uuid4

import streamlit as st

from transformer.catalogue import phrase
from transformer.checkpoints import hub
from transformer.checkpoints.loading import on_disk
from transformer.errors import InputError
from transformer.ui import hosting, library

SUGGESTED = (
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-chinese",
    "distilbert/distilgpt2",
    "google-t5/t5-small",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
)


def ask_for_model(wish: dict[str, Any]) -> None:
    """`wish` has the page's language and, from a button for one example, that example's model and text."""
    language = "zh" if wish.get("language") == "zh" else "en"
    st.dialog(phrase("shell.bring_model", language))(_dialog)(wish.get("model"), wish.get("text"), language)


def _dialog(name: str | None, text: str | None, language: str) -> None:
    try:
        if not hosting.is_host(st.context.headers):
            raise InputError("not_offered")
        name = name or _typed_name(language)
        if name and _downloaded(name, language):
            with st.spinner(phrase("shell.loading", language)):
                library.bring(name)
            st.session_state["brought"] = {"id": uuid4().hex, "model": name, "text": text}
            st.rerun()
    except InputError as error:
        st.html(f'<p class="glass-problem" role="alert">{escape(error.message(language))}</p>')


def _typed_name(language: str) -> str:
    st.text(phrase("shell.bring_model_text", language))
    label, hint = phrase("shell.model_id", language), phrase("shell.model_id_hint", language)
    name = st.selectbox(label, SUGGESTED, index=None, accept_new_options=True, placeholder=hint) or ""
    return name.strip().strip("\"'").removeprefix("https://huggingface.co/")


def _downloaded(name: str, language: str) -> bool:
    if name in hosting.OFFERED or on_disk(name) is not None:
        return True
    download = hub.plan(name)
    st.text(phrase("shell.download_size", language, model=name, size=download.size / 1e6))
    if not st.button(phrase("shell.download", language), type="primary"):
        return False
    bar = st.progress(0.0)
    hub.fetch(download, lambda received: bar.progress(min(received / max(download.size, 1), 1.0)))
    return True
