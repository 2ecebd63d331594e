"""The web app: `streamlit run app.py`. Every script in `pages/` is one of its pages."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from transformer.embed import hosting, multipage
from transformer.embed.older_browsers import with_head_script


def main() -> None:
    folders = [Path(__file__).parent / "pages", *hosting.PAGE_FOLDERS]
    page = multipage.navigation(script for folder in folders for script in folder.glob("*.py"))
    page.run()


app = st.App(main, lifespan=multipage.lifespan, middleware=[Middleware(with_head_script)])

if __name__ == "__main__":
    main()
