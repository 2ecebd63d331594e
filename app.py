"""The web app: `streamlit run app.py`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from threading import Thread
from typing import TYPE_CHECKING

import streamlit as st
from starlette.middleware import Middleware

from pages import NAMES
from transformer.catalogue import phrase
from transformer.ui import process, shell
from transformer.ui.routes import answers, routes
from transformer.ui.streamlit_internals import WithoutErrorDialogs, stop_delaying_answers
from transformer.views import assets

if TYPE_CHECKING:
    from transformer.views.page import Page


def pages() -> dict[str, "Page"]:
    return {name: import_module(f"pages.{name}").PAGE for name in NAMES}


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    process.tune()
    stop_delaying_answers()
    Thread(target=answers, args=[pages], daemon=True).start()  # while the first browser loads the page
    yield


def main() -> None:
    title = phrase("shell.product", "en")
    st.set_page_config(title, str(assets.FOLDER / "logo.svg"), layout="wide")
    # Every address opens the same shell, which asks for the screen of the page that the address names.
    addresses = [st.Page(lambda: None, title=title, url_path=name, default=name == NAMES[0]) for name in NAMES]
    st.navigation(addresses, position="hidden").run()
    shell.show(NAMES)


app = st.App(main, routes=routes(pages), middleware=[Middleware(WithoutErrorDialogs)], lifespan=lifespan)

if __name__ == "__main__":
    main()
