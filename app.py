"""The web app: `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from transformer.catalogue import LANGUAGES
from transformer.ui import link, words
from transformer.ui.routes import ROUTES, without_delay

UI = Path(words.__file__).parent
PAGES = ("walkthrough", "attention", "norms", "why_attention", "positions", "decoding", "what_if")


def choose_language() -> None:
    """The link's, or else the browser's. The page titles need it, so it is settled first."""
    state = st.session_state
    if "lang" not in state:
        wanted = (st.query_params.get("lang") or st.context.locale or "en").lower()[:2]
        state["lang"] = wanted if wanted in LANGUAGES else "en"


def main() -> None:
    choose_language()
    st.set_page_config(words.say("shell.product"), str(UI / "logo.svg"), layout="wide")
    st.logo(str(UI / "logo.svg"))
    pages = [
        st.Page(f"pages/{name}.py", title=words.say(f"shell.page_{name}"), default=name == PAGES[0]) for name in PAGES
    ]
    page = st.navigation(pages, position="top")
    st.html(UI / "shell.css")
    link.arrive(page.url_path)
    if (language := link.take("lang")) is not None and language.lower()[:2] not in LANGUAGES:
        link.mistaken("lang", language, words.language())

    from transformer.ui import shell, visit  # imports torch, which takes seconds: by now the navigation is on screen

    shell.show()
    if page.url_path == "norms" or visit.current().runs:  # only that page has parts that need no sentence
        page.run()
    link.publish()


app = st.App(main, routes=ROUTES, lifespan=without_delay)

if __name__ == "__main__":
    main()
