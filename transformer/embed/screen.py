"""(state, actions) → the new state, and its screen. Nothing is kept from one call to the next."""

from typing import Literal

from transformer.embed.arrival import arrive
from transformer.embed.pages import PAGES
from transformer.embed.requests import Response, ViewState
from transformer.views import blocks, lessons, standalone
from transformer.views.badges import badges
from transformer.views.bar import bar
from transformer.views.fine_tuned import model_notes, second_sentence
from transformer.views.link import Link
from transformer.views.outcome import outcome
from transformer.views.page import section
from transformer.views.panel import Payload
from transformer.views.run_link import run_values
from transformer.views.visit import Library, Visit

Bar = Literal["app", "plain"] | None  # only the app's bar leads to the model dialog


def respond(state: ViewState, actions: list[Payload], library: Library, kind_of_bar: Bar) -> Response:
    page = PAGES.get(state.page)
    arrival = arrive(state, actions, library, page is None or page.shows_any_run)
    visit, typed = arrival.visit, arrival.typed
    body = page and (section(page.show, visit, state.page) if visit.runs or not page.needs_sentence else blocks.group())
    top = blocks.group(
        bar(visit, typed, kind_of_bar == "app") if kind_of_bar else None,
        *arrival.problems,
        second_sentence(visit, typed),
        *(outcome(visit) if visit.runs else ()),
        model_notes(visit),
        badges(visit),
        key="top",
    )
    no_run = {"model": visit.run.model, "sentence": ""}
    return Response(
        page=state.page,
        run=_run_as_typed(visit, typed),
        params=visit.place.values,
        top=top,
        body=body,
        credit=standalone.credit(visit.trace, visit.language) if visit.runs else no_run,
        notes=typed.notes(visit.language) + visit.place.notes(visit.language),
        prefetch=visit.ahead,
        poll=visit.later,
    )


def _run_as_typed(visit: Visit, typed: Link) -> dict[str, str]:
    without_steps = {"taught": "[]"} if lessons.kept(visit.place, visit.run) else {}
    texts = {each: typed.get(each) for each in ("text", "target") if each in typed}
    return without_steps | run_values(visit.run) | texts
