"""The web app: `streamlit run app.py`."""

import gc
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

import streamlit as st
from starlette.middleware import Middleware

from pages import NAMES
from transformer.catalogue import phrase
from transformer.ui import shell
from transformer.ui.routes import routes
from transformer.ui.streamlit_internals import WithoutErrorDialogs, without_delay
from transformer.views import assets

if TYPE_CHECKING:
    from transformer.views.page import Page


@cache
def pages() -> dict[str, "Page"]:
    loaded = {name: import_module(f"pages.{name}").PAGE for name in NAMES}
    gc.freeze()  # or each full collection would stall every visitor while it walks all of torch
    return loaded


def main() -> None:
    title = phrase("shell.product", "en")
    st.set_page_config(title, str(assets.FOLDER / "logo.svg"), layout="wide")
    # Every address opens the same shell, which asks for the screen of the page that the address names.
    addresses = [st.Page(lambda: None, title=title, url_path=name, default=name == NAMES[0]) for name in NAMES]
    st.navigation(addresses, position="hidden").run()
    shell.show(NAMES)


app = st.App(main, routes=routes(pages), middleware=[Middleware(WithoutErrorDialogs)], lifespan=without_delay)

if __name__ == "__main__":
    main()
