"""A page that shows what a script gave to `show`, and no run of a model. Its links still lead to the other pages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from transformer.course.navigation import stop_label
from transformer.embed.arrival import read_language
from transformer.embed.requests import Response, ViewState
from transformer.errors import InputError
from transformer.export.watched.labels import Labels
from transformer.export.watched.page import WatchedPage
from transformer.own_code.findings import Finding
from transformer.own_code.records import Seen
from transformer.running.run import Run
from transformer.trace.trace import Trace
from transformer.ui import blocks
from transformer.ui.context import ModelStore, PageContext
from transformer.ui.page import Section, section
from transformer.ui.protocol import Action, Credit
from transformer.ui.url_state import UrlState, whole_number

OWN = "own"
LABELS = ("tokens", "target_tokens", "image", "patches")  # arguments of `show` that are not values of the link


@dataclass(frozen=True)
class OwnPage:
    show: Section
    trace_on_screen: Callable[[PageContext], Trace] | None = None

    def respond(self, state: ViewState, actions: Sequence[Action], models: ModelStore) -> Response:
        context = _context(state, actions, models)
        body = section(self.show, context, OWN)
        return Response(
            page=OWN,
            run=state.run,
            params=context.params.values,
            top=blocks.group(key="top"),
            body=body,
            credit=Credit(context.say("watched.credit"), "transformer.watch"),
            notes=context.params.notes(context.language),
            prefetch=None,
            poll=None,
        )

    def trace(self, state: ViewState, models: ModelStore) -> Trace:
        if self.trace_on_screen is None:
            raise InputError("watched_nothing")
        return self.trace_on_screen(_context(state, [], models))


def _context(state: ViewState, actions: Sequence[Action], models: ModelStore) -> PageContext:
    params = UrlState(state.params)
    return PageContext(models, Run("", ""), params, read_language(params), actions, runs=False)


def watched_page(seen: Seen, link: dict[str, object]) -> OwnPage:
    if not (seen.attention or seen.norms):
        raise InputError("watched_nothing")
    tokens, target_tokens, image, patches = map(link.get, LABELS)
    labels = Labels(seen, tokens, target_tokens, image, patches, whole_number(str(link.get("sentence"))) or 0)
    page = WatchedPage(seen, labels)
    return OwnPage(page.show, page.trace if seen.attention else None)


def lesson_page(finding: Finding) -> OwnPage:
    """Nothing but the link. Back returns to it."""
    page, values = finding.lesson

    def show(context: PageContext) -> blocks.Blocks:
        title = stop_label(context, values["stop"])
        yield blocks.link(context.say("notebook.open_lesson", title=title), page or "course", values)

    return OwnPage(show)
