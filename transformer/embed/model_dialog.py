"""The host brings a model from a folder or the Hub. Nothing downloads without a click on its size."""

from html import escape
from uuid import uuid4

import streamlit as st

from transformer.catalogue import phrase
from transformer.checkpoints import fetching, hub
from transformer.checkpoints.loading import on_disk, plain_name
from transformer.embed import hosting, model_store
from transformer.embed.requests import LoadedModel
from transformer.embed.visitor import Visitor
from transformer.errors import InputError
from transformer.ui.protocol import DialogRequest

SUGGESTED = (
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-chinese",
    "FacebookAI/roberta-base",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "distilbert/distilgpt2",
    "google-t5/t5-small",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
)


def ask_for_model(visitor: Visitor, wanted: DialogRequest) -> None:
    st.session_state.pop("asked_for", None)
    # Closing it starts a rerun, which interrupts a download at its next report.
    st.dialog(visitor.say("shell.load_model"), on_dismiss="rerun")(_dialog)(visitor, wanted)


def _dialog(visitor: Visitor, wanted: DialogRequest) -> None:
    language = visitor.language
    try:
        if not visitor.is_host:
            raise InputError("not_the_host" if hosting.RIGHTS.enabled else "not_offered")
        name = wanted.model or _typed_name(language)
        if name and _downloaded(name, language):
            with st.spinner(phrase("shell.loading", language)):
                model_store.load_model(name)
            visitor.loaded = LoadedModel(uuid4().hex, name, wanted.text)
            st.rerun()
    except InputError as error:
        st.html(f'<p class="glass-problem" role="alert">{escape(error.message(language))}</p>')


def _typed_name(language: str) -> str:
    st.text(phrase("shell.load_model_text", language))
    with st.form("model", border=False):
        typed = st.text_input(
            phrase("shell.model_id", language), placeholder=phrase("shell.model_id_hint", language), key="typed_model"
        )
        if st.form_submit_button(phrase("shell.open_model", language)):
            st.session_state["asked_for"] = typed
    labels = {name.partition("/")[2]: name for name in SUGGESTED}

    def suggested() -> None:
        st.session_state["asked_for"] = st.session_state["typed_model"] = labels.get(st.session_state["suggested"], "")

    st.pills(phrase("shell.suggested_models", language), list(labels), key="suggested", on_change=suggested)
    return plain_name(st.session_state.get("asked_for", "").strip().strip("\"'"))


def _downloaded(name: str, language: str) -> bool:
    if name in hosting.OFFERED or on_disk(name) is not None:
        return True
    download = hub.plan(name)
    st.text(phrase("shell.download_size", language, model=name, size=download.size / 1e6, host=hub.host()))
    if not st.button(phrase("shell.download", language), type="primary"):
        return False
    bar = st.progress(0.0)

    def report(received: int) -> None:
        text = phrase("shell.downloading", language, received=received / 1e6, size=download.size / 1e6)
        bar.progress(received / max(download.size, 1), text)

    fetching.fetch(download, report)
    return True
