"""The app around its pages: Streamlit's navigation, and the bar with the sentence, the model and the language."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from uuid import uuid4

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from transformer.catalogue import ENTRIES
from transformer.embed import process
from transformer.embed.component import mount, received
from transformer.embed.hosting import RIGHTS, announce
from transformer.embed.model_dialog import ask_for_model
from transformer.embed.requests import AppSettings, Envelope, Message, ViewState
from transformer.embed.view import View
from transformer.embed.visitor import KEY, Visitor
from transformer.ui.protocol import DialogRequest
from transformer.ui.run_params import FIELDS

FOLDER = Path(__file__).parent
BAR = "glass-bar"

# The menus of the navigation, by their keys in the catalogue. Any other script is listed under "own".
MENUS = {
    "": ("course", "flow", "walkthrough", "attention", "norms"),
    "experiments": (
        "why_attention",
        "attention_by_hand",
        "positions",
        "what_if",
        "decoding",
        "meaning",
        "learning",
        "today",
        "compare",
    ),
    "reference": ("glossary", "teachers"),
}


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    process.tune()
    announce()
    yield


def navigation(scripts: Iterable[Path]) -> StreamlitPage:
    """Shows the navigation and the bar, and returns the page to run under them."""
    visitor = st.session_state.setdefault(KEY, _from_the_link())
    visitor.pages = {path.stem: _page(path, visitor) for path in scripts if not path.stem.startswith(("_", "."))}
    listed = {name for names in MENUS.values() for name in names}
    menus = MENUS | {"own": tuple(name for name in sorted(visitor.pages) if name not in listed)}
    page = st.navigation(
        {
            menu and visitor.say(f"shell.menu_{menu}"): pages
            for menu, names in menus.items()
            if (pages := [visitor.pages[name] for name in names if name in visitor.pages])
        },
        position="top",
    )
    visitor.page, visitor.has_body, visitor.follows_run = page.url_path or "course", False, False

    logo = str(FOLDER / "logo.svg")
    st.set_page_config(f"{page.title} · {visitor.say('shell.product')}", logo, layout="wide")
    st.logo(logo)
    st.html(FOLDER / "streamlit.css")
    with st.container():  # holds the bar's place when a request overtakes this run, or the bar would displace the page
        _bar(visitor, uuid4().hex)
    if wanted := visitor.dialog:
        visitor.dialog = None
        ask_for_model(visitor, wanted)
    return page


def _from_the_link() -> Visitor:
    link = st.query_params.to_dict()
    language = "zh" if (link.get("lang") or st.context.locale or "").lower().startswith("zh") else "en"
    return Visitor({name: link[name] for name in FIELDS if name in link}, language)


def _page(script: Path, visitor: Visitor) -> StreamlitPage:
    key = f"shell.page_{script.stem}"
    title = visitor.say(key) if key in ENTRIES else script.stem.replace("_", " ")
    return st.Page(script, title=title, url_path=script.stem, default=script.stem == "course")


@st.fragment
def _bar(visitor: Visitor, script_run: str) -> None:
    """One request makes both the bar and the page's own view, whose place `transformer.show` marks."""
    message, reply, file = received(BAR, "message", Message), None, b""
    if message:
        visitor.is_host = visitor.is_host or RIGHTS.admit(message.token)
        view = View(ViewState(page=visitor.page), visitor.models, "app" if RIGHTS.enabled else "plain")
        reply, file = view.reply(message.request, message.language)
        if reply.response:
            _follow(visitor, reply.response)
    if dialog := received(BAR, "dialog", DialogRequest):
        visitor.dialog = dialog
        st.rerun()
    app = AppSettings(list(visitor.pages), RIGHTS.secret if visitor.is_host else "", visitor.loaded)
    mount(BAR, Envelope(script_run, app=app, answers=message.id if message else 0, reply=reply), file)


def _follow(visitor: Visitor, state: ViewState) -> None:
    """Runs the whole script again if it shows something that has changed. The browser then repeats its request."""
    is_stale = visitor.language != state.params["lang"] or (visitor.follows_run and visitor.run != state.run)
    visitor.run, visitor.language = state.run, state.params["lang"]
    if is_stale:
        st.rerun()
