"""What a page of the app knows of its visitor. The browser holds the state; this is a copy for scripts to read."""

from dataclasses import dataclass, field

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from transformer.catalogue import phrase
from transformer.embed.arrival import arrive
from transformer.embed.component import mark_page
from transformer.embed.model_store import ServerModels
from transformer.embed.requests import LoadedModel, ViewState
from transformer.errors import InputError
from transformer.trace.trace import Trace
from transformer.ui.context import PageContext
from transformer.ui.protocol import DialogRequest
from transformer.ui.url_state import written

KEY = "glass-visitor"


@dataclass
class Visitor:
    run: dict[str, str]
    language: str
    is_host: bool = False
    pages: dict[str, StreamlitPage] = field(default_factory=dict)
    page: str = ""
    has_body: bool = False  # the page has called `show` for itself
    follows_run: bool = False  # the page has read the run, so it is run again when that changes
    dialog: DialogRequest | None = None
    loaded: LoadedModel | None = None

    @property
    def models(self) -> ServerModels:
        return ServerModels(self.is_host)

    def say(self, key: str, /, **values: object) -> str:
        return phrase(key, self.language, **values)

    def context(self) -> PageContext:
        self.follows_run = True
        return arrive(ViewState(page=self.page, run=self.run, params={"lang": self.language}), [], self.models).context

    def put_in_address(self, **values: object) -> None:
        """Unlike `st.query_params`, it keeps the run in the address, and adds nothing to the browser's history."""
        mark_page(self.page, {name: written(value) for name, value in values.items()})

    def link_to_stop(self, label: str, stop: str) -> None:
        st.page_link(self.pages["course"], label=label, query_params={"stop": stop})


def in_app() -> bool:
    return st.runtime.exists() and KEY in st.session_state


def visitor() -> Visitor:
    if not in_app():
        raise InputError("not_in_app")
    found: Visitor = st.session_state[KEY]
    return found


def current() -> Trace:
    """The trace of the visitor's sentence and model. If it cannot run, the bar says why and the page stops."""
    context = visitor().context()
    if not context.runs:
        st.stop()
    return context.trace
