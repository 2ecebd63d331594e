"""`transformer.show` in a Streamlit script: a page of the app, or anybody's own."""

from hashlib import sha256

import streamlit as st

from transformer.embed import component
from transformer.embed.arrival import WITH_THE_MODEL
from transformer.embed.pages import PAGES
from transformer.embed.show_arguments import Surroundings, view_of
from transformer.embed.visitor import in_app, visitor
from transformer.export import report_html
from transformer.own_code.findings import Finding, Report
from transformer.ui.run_params import WITH_THE_SENTENCE


def shown(what: object, link: dict[str, object], key: str | None, bar: bool | None) -> None:
    is_own_page = in_app() and isinstance(what, str) and what == visitor().page and what in PAGES
    if is_own_page and not (link or key or bar or visitor().has_body):
        visitor().has_body = True
        return component.mark_page(visitor().page, {})
    if isinstance(what, Report | Finding):
        for markup, finding in report_html.parts(what):
            st.html(markup)
            if finding:
                _embed(finding, {"lang": finding.language}, None, None)
        return None
    return _embed(what, link, key, bar)


def _embed(what: object, link: dict[str, object], key: str | None, bar: bool | None) -> None:
    view = view_of(what, link, bar, Surroundings(visitor().models, _inherited) if in_app() else None)
    # A picture's `repr` holds its address in memory, which changes from run to run.
    name = sha256(repr(key or (what, link | {"image": None})).encode()).hexdigest()[:12]
    return component.embedded(view, f"glass-{name}")


def _inherited(link: dict[str, object]) -> dict[str, str]:
    """In the app, a view follows the visitor's language, sentence and model, unless it is given its own."""
    visitor().follows_run = True
    replaced = [*(WITH_THE_SENTENCE if "text" in link else ()), *((*WITH_THE_MODEL, "off") if "model" in link else ())]
    return {name: value for name, value in visitor().run.items() if name not in replaced} | {"lang": visitor().language}
