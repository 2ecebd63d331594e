"""`transformer.show`: a page or a trace, on whichever carrier the caller is."""

from dataclasses import replace
from hashlib import sha256

import streamlit as st

from transformer.embed import component
from transformer.embed.arrival import WITH_THE_MODEL
from transformer.embed.model_store import ServerModels, named_by_a_script
from transformer.embed.pages import PAGES
from transformer.embed.requests import ViewState
from transformer.embed.view import View
from transformer.embed.visitor import in_app, visitor
from transformer.errors import InputError
from transformer.running.model import Model
from transformer.trace.trace import Trace
from transformer.ui.run_params import FIELDS, WITH_THE_SENTENCE
from transformer.ui.url_state import written


def show(what: str | Trace = "course", /, *, key: str | None = None, bar: bool | None = None, **link: object) -> None:
    """Shows a page with the parameters of its link, or the walkthrough of a trace.

    `model` may be a `Model`. `bar` adds the sentence bar, or takes it away. A view keeps its state while its arguments
    stay the same, or while its `key` does.
    """
    if not st.runtime.exists():
        raise InputError("nowhere_to_show")
    if in_app() and what == visitor().page and what in PAGES and not (link or key or bar or visitor().has_body):
        visitor().has_body = True
        return component.mark_page(visitor().page, {})
    name = sha256(repr(key or (what, link)).encode()).hexdigest()[:12]
    return component.embedded(view_of(what, link, bar), f"glass-{name}")


def view_of(what: str | Trace, link: dict[str, object], bar: bool | None) -> View:
    link = {name: value for name, value in link.items() if value is not None}
    models, trace, page = visitor().models if in_app() else ServerModels(), None, what
    if isinstance(what, Trace):
        if what.model is None:
            raise InputError("trace_without_model")
        trace, page, bar = what, str(link.pop("page", "walkthrough")), False
        link |= {"model": what.model, "text": what.transcript.text}
    if (model := link.get("model")) and model not in models.names():
        model = model if isinstance(model, Model) else named_by_a_script(str(model))
        models, link["model"] = replace(models, own=model), model.name
    if not isinstance(page, str) or page not in PAGES:
        raise InputError("unknown_page", name=repr(page)[:60], pages=", ".join(PAGES))

    values = (_inherited(link) if in_app() else {}) | {name: written(value) for name, value in link.items()}
    run = {name: values.pop(name) for name in FIELDS if name in values}
    has_bar = not in_app() if bar is None else bar
    return View(ViewState(page=page, run=run, params=values), models, "plain" if has_bar else None, trace)


def _inherited(link: dict[str, object]) -> dict[str, str]:
    """In the app, a view follows the visitor's language, sentence and model, unless it is given its own."""
    visitor().follows_run = True
    replaced = [*(WITH_THE_SENTENCE if "text" in link else ()), *((*WITH_THE_MODEL, "off") if "model" in link else ())]
    return {name: value for name, value in visitor().run.items() if name not in replaced} | {"lang": visitor().language}
