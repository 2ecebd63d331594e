"""The one Streamlit component. It starts the browser's modules, which from then on ask `routes.py` for screens."""

import streamlit as st

from transformer.catalogue import LANGUAGES, phrase
from transformer.ui.streamlit_internals import STYLE
from transformer.views import assets


def show(pages: tuple[str, ...]) -> None:
    st.html(STYLE)
    data = {
        "pages": pages,
        "version": assets.VERSION,
        "modules": sorted(assets.imported_by("app.js")),
        "cannotLoad": {language: phrase("shell.cannot_load", language) for language in LANGUAGES},
        "brought": st.session_state.get("brought"),
    }
    component = st.components.v2.component("glass", js=assets.TEXTS["streamlit.js"], isolate_styles=False)
    if wish := component(key="glass", data=data, on_bring_change=lambda: None).get("bring"):
        from transformer.ui.model_dialog import ask_for_model

        ask_for_model(wish)
