"""Turns the arguments of `transformer.show` into a view."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from torch import nn

from transformer.embed.model_store import ServerModels, named_by_a_script
from transformer.embed.own_page import LABELS, OWN, lesson_page, watched_page
from transformer.embed.pages import PAGES
from transformer.embed.requests import ViewState
from transformer.embed.view import View
from transformer.errors import InputError
from transformer.own_code.findings import Finding
from transformer.own_code.records import Seen
from transformer.running.model import Model
from transformer.trace.trace import Trace
from transformer.ui.run_params import FIELDS
from transformer.ui.url_state import written


class Surroundings(NamedTuple):
    """What the app gives a view on one of its pages."""

    models: ServerModels
    inherited: Callable[[dict[str, object]], dict[str, str]]  # the view's own link → the values that it follows


def view_of(what: object, link: dict[str, object], bar: bool | None, app: Surroundings | None = None) -> View:
    link = {name: value for name, value in link.items() if value is not None}
    models, trace, page = app.models if app else ServerModels(), None, what
    if isinstance(what, Seen | Finding):
        own_page = watched_page(what, link) if isinstance(what, Seen) else lesson_page(what)
        inherited = {"lang": app.inherited({})["lang"]} if app else {}
        params = inherited | {name: written(value) for name, value in link.items() if name not in LABELS}
        return View(ViewState(page=OWN, params=params), models, "plain", own_page=own_page)
    if misplaced := [name for name in ("tokens", "target_tokens", "image") if name in link]:
        raise InputError("only_for_watched", name=misplaced[0])
    if isinstance(what, Trace):
        if what.model is None:
            raise InputError("trace_without_model")
        trace, page, bar = what, str(link.pop("page", "walkthrough")), False
        link |= {"model": what.model, "text": what.transcript.text}
    if not isinstance(page, str):
        cause = "show_module" if isinstance(page, nn.Module) else "show_model" if isinstance(page, Model) else None
        raise InputError(cause or "show_what", given=type(page).__name__, pages=", ".join(PAGES))
    if page not in PAGES:
        raise InputError("unknown_page", name=repr(page)[:60], pages=", ".join(PAGES))
    if (model := link.get("model")) is not None and model not in models.names():
        model = _own_model(model)
        models, link["model"] = replace(models, own=model), model.name

    values = (app.inherited(link) if app else {}) | {name: written(value) for name, value in link.items()}
    run = {name: values.pop(name) for name in FIELDS if name in values}
    has_bar = app is None if bar is None else bar
    return View(ViewState(page=page, run=run, params=values), models, "plain" if has_bar else None, trace)


def _own_model(model: object) -> Model:
    if isinstance(model, nn.Module):
        raise InputError("show_module", given=type(model).__name__, pages=", ".join(PAGES))
    return model if isinstance(model, Model) else named_by_a_script(str(model))
