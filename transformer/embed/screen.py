"""(state, actions) → the new state, and its screen. Nothing is kept from one call to the next."""

from collections.abc import Sequence
from typing import Literal

from transformer.embed.arrival import arrive
from transformer.embed.badges import badges
from transformer.embed.bar import bar
from transformer.embed.outcome import outcome
from transformer.embed.own_models import model_notes, second_sentence
from transformer.embed.pages import PAGES
from transformer.embed.requests import Response, ViewState
from transformer.export import attention_file
from transformer.ui import blocks, training_steps
from transformer.ui.context import ModelStore, PageContext
from transformer.ui.page import section
from transformer.ui.protocol import Action, Credit
from transformer.ui.run_params import run_values
from transformer.ui.url_state import UrlState

Bar = Literal["app", "plain"] | None  # only the app's bar leads to the model dialog


def respond(state: ViewState, actions: Sequence[Action], models: ModelStore, kind_of_bar: Bar) -> Response:
    page = PAGES.get(state.page)
    arrival = arrive(state, actions, models, page is None or page.shows_any_run)
    context, typed = arrival.context, arrival.typed
    body = section(page.show, context, state.page) if page and (context.runs or not page.needs_sentence) else None
    top = blocks.group(
        bar(context, typed, kind_of_bar == "app") if kind_of_bar else None,
        *arrival.problems,
        second_sentence(context, typed),
        *(outcome(context) if context.runs else ()),
        model_notes(context),
        badges(context),
        key="top",
    )
    no_run = Credit(context.run.model, "")
    return Response(
        page=state.page,
        run=_run_as_typed(context, typed),
        params=context.params.values,
        top=top,
        body=body,
        credit=attention_file.credit(context.trace, context.language) if context.runs else no_run,
        notes=typed.notes(context.language) + context.params.notes(context.language),
        prefetch=context.prefetch,
        poll=context.poll,
    )


def _run_as_typed(context: PageContext, typed: UrlState) -> dict[str, str]:
    without_steps = {"taught": "[]"} if training_steps.kept(context.params, context.run) else {}
    texts = {each: typed.get(each) for each in ("text", "target") if each in typed}
    return without_steps | run_values(context.run) | texts
