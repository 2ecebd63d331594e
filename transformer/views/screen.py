"""(run, place, actions) → the new run and place, and their screen. Nothing is kept from one call to the next."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from transformer.catalogue import LANGUAGES, phrase
from transformer.errors import InputError
from transformer.running.model import Model
from transformer.running.run import Run
from transformer.views import blocks, lessons, standalone
from transformer.views.bar import bar
from transformer.views.course.navigation import navigation
from transformer.views.examples import example_of, examples_for
from transformer.views.link import FORMAT, Link
from transformer.views.outcome import outcome
from transformer.views.page import Page, section
from transformer.views.panel import Payload
from transformer.views.run_link import read_run, run_values
from transformer.views.visit import Library, Visit

WITH_THE_MODEL = dict.fromkeys(("picks", "patch", "snapshot", "taught", "controls", "chat"))


@dataclass(frozen=True)
class Request:
    page: str
    run: dict[str, str] = field(default_factory=dict)
    place: dict[str, str] = field(default_factory=dict)
    actions: list[Payload] = field(default_factory=list)


@dataclass(frozen=True)
class Arrival:
    """A request, read."""

    visit: Visit
    typed: Link  # its run, as it was given
    problems: list[Payload]


def answer(request: Request, pages: Mapping[str, Page], library: Library) -> Payload:
    name = request.page if request.page in pages else next(iter(pages))
    page = pages[name]
    arrival = arrive(request, library, page.shows_any_run)
    visit, typed = arrival.visit, arrival.typed
    if name != request.page:
        visit.place.mistakes.append(("page", request.page[:60], name))
    body = section(page.show, visit, name) if visit.runs or not page.needs_sentence else None
    top = blocks.group(
        navigation(visit, pages, name),
        bar(visit, typed),
        *arrival.problems,
        *(outcome(visit) if visit.runs else ()),
        key="top",
    )
    return {
        "page": name,
        "run": run_values(visit.run) | {each: typed.get(each) for each in ("text", "target") if each in typed},
        "place": visit.place.values,
        "title": f"{visit.say(f'shell.page_{name}')} · {visit.say('shell.product')}",
        "credit": standalone.credit(visit.trace, visit.language)
        if visit.runs
        else {"model": visit.run.model, "sentence": ""},
        "notes": typed.notes(visit.language) + visit.place.notes(visit.language),
        "screen": [top, *filter(None, [body])],
        "ahead": visit.ahead,
        "later": visit.later,
    }


def arrive(request: Request, library: Library, any_run: bool = True) -> Arrival:
    typed, place = Link(request.run), Link(request.place)
    place.choice("v", [FORMAT])
    if place.get("lang").lower()[:2] in LANGUAGES:  # such as zh-CN
        place.write(lang=place.get("lang").lower()[:2])
    language = place.choice("lang", list(LANGUAGES))
    place.write(lang=language, v=FORMAT)

    problems = []
    name, model = _linked_model(typed, library)
    if typed.mistakes:  # it is worth more than a note on arrival: after a restart, it may happen at any time
        problems.append(blocks.text(typed.notes(language)[0], "notice"))
        typed.mistakes.clear()
    for action in request.actions:
        if action.get("to") == "model" and "value" in action:
            try:
                name, model = action["value"], library.model(action["value"])
                _change_model(typed, model, action.get("text"))
            except InputError as error:
                problems.append(blocks.text(error.message(language), "problem"))
    if "text" not in typed:
        typed.write(text=examples_for(model)[0].text)
    if not typed.get("target").strip():
        typed.write(target=None)
    elif not model.config.decoder_layers:
        problems.append(blocks.text(phrase("errors.no_decoder", language, model=name), "notice"))

    run = _joined(read_run(typed, name, model), model)
    try:
        library.pupil(run.weights)
    except InputError as error:
        problems.append(blocks.text(error.message(language), "problem"))
        run = replace(run, snapshot=None, lessons=())
    try:
        if run.patch:
            library.trace(run)
    except InputError as error:
        problems.append(blocks.text(error.message(language), "problem"))
        run = replace(run, patch=None)
    try:
        for _ in (action for action in request.actions if action.get("to") == "teach"):
            run = _taught(run, lessons.learning_rate(place), library)
            typed.write(target=None)
    except InputError as error:
        problems.append(blocks.text(error.message(language), "problem"))
    visit = Visit(library, run if any_run else run.plain(), place, language, request.actions, carried=run)
    try:
        library.trace(visit.run)
    except InputError as error:
        problems.append(blocks.text(error.message(language), "notice" if error.cause == "empty_text" else "problem"))
        visit.runs = False
    return Arrival(visit, typed, problems)


def _taught(run: Run, rate: float, library: Library) -> Run:
    """One more step, unless the model refuses it."""
    further = lessons.with_one_more(run, rate)
    library.pupil(further.weights)
    return further


def _linked_model(typed: Link, library: Library) -> tuple[str, Model]:
    usual = library.names()[0]
    try:
        return typed.get("model", usual), library.model(typed.get("model", usual))
    except InputError:
        typed.mistaken("model", usual)
        typed.write(**WITH_THE_MODEL)
        return usual, library.model(usual)


def _change_model(typed: Link, model: Model, text: str | None) -> None:
    """An example that was for another family gives way to one of this family's. The visitor's own sentence stays."""
    example = example_of(typed.get("text"))
    if text is None and example is not None and example not in examples_for(model):
        text = examples_for(model)[0].text
    typed.write(**WITH_THE_MODEL)
    if text is not None:
        typed.write(text=text, target=None)


def _joined(run: Run, model: Model) -> Run:
    """A typed continuation gets the space that joins it to its prompt."""
    if run.target and not model.config.encoder_layers and re.match("[A-Za-z0-9]", run.target) and run.text[-1:] != " ":
        return replace(run, target=f" {run.target}")
    return run
