"""The web app: `streamlit run app.py`. Every script in `pages/` is one of its pages."""

from pathlib import Path

import streamlit as st

from transformer.embed import hosting, multipage


def main() -> None:
    folders = [Path(__file__).parent / "pages", *hosting.PAGE_FOLDERS]
    page = multipage.navigation(script for folder in folders for script in folder.glob("*.py"))
    page.run()


app = st.App(main, lifespan=multipage.lifespan)

if __name__ == "__main__":
    main()
