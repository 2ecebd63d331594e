"""Reads a request's run, brings it into range, and applies the actions that change it."""

import re
from dataclasses import dataclass, replace
from zlib import crc32

from transformer.catalogue import LANGUAGES, phrase
from transformer.embed.requests import ViewState
from transformer.errors import InputError
from transformer.labs.teaching import StepError
from transformer.running.model import Model
from transformer.running.run import Run
from transformer.views import blocks, lessons
from transformer.views.examples import example_of, examples_for
from transformer.views.link import FORMAT, Link
from transformer.views.panel import Payload
from transformer.views.run_link import read_run
from transformer.views.visit import Library, Visit

WITH_THE_MODEL = dict.fromkeys(("picks", "patch", "snapshot", "taught", "controls", "chat", "pair"))
OF_THE_MODEL = ("token", "answer", "against", "why")
OF_THE_SENTENCE = (*OF_THE_MODEL, "look_up", "other", "explained", "climb", "sweep", "word", "find_query", "find_key")


@dataclass(frozen=True)
class Arrival:
    """A request, read."""

    visit: Visit
    typed: Link  # its run, as it was given
    problems: list[Payload]


def arrive(state: ViewState, actions: list[Payload], library: Library, any_run: bool = True) -> Arrival:
    typed, place = Link(state.run), Link(state.params)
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
    for action in actions:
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
    run, refusals = _with_steps(run, typed, place, actions, library)
    problems += [blocks.text(error.message(language), "problem") for error in refusals]
    try:
        if run.patch:
            library.trace(run)
    except InputError as error:
        problems.append(blocks.text(error.message(language), "problem"))
        run = replace(run, patch=None)
    _forget_choices(place, run)
    visit = Visit(library, run if any_run else run.plain(), place, language, actions, carried=run)
    try:
        library.trace(visit.run)
    except InputError as error:
        problems.append(blocks.text(error.message(language), "notice" if error.cause == "empty_text" else "problem"))
        visit.runs = False
    return Arrival(visit, typed, problems)


def _with_steps(
    run: Run, typed: Link, place: Link, actions: list[Payload], library: Library
) -> tuple[Run, list[InputError]]:
    """The run with its training steps, after any new step or Reset; and why steps could not be taken."""
    own, refusals = lessons.kept(place, run), list[InputError]()
    if "taught" not in typed:
        run = replace(run, lessons=own)
    try:
        library.pupil(run.weights)
    except StepError as error:
        run, refusals = replace(run, lessons=run.lessons[: error.steps_taken]), [error]
    except InputError as error:
        run, refusals = replace(run, snapshot=None, lessons=()), [error]
    if not own:  # those of a link become the visitor's
        lessons.keep(place, run)

    for action in (each["to"] for each in actions if each["to"] in ("teach", "forget")):
        taught = replace(run, lessons=lessons.kept(place, run))
        try:
            if action == "teach":
                taught = lessons.with_one_more(taught, lessons.learning_rate(place))
                library.pupil(taught.weights)
                typed.write(target=None)
            else:
                taught = replace(taught, lessons=(), picks=())
        except InputError as error:
            return run, [*refusals, error]
        lessons.keep(place, run := taught)
    return run, refusals


def _forget_choices(place: Link, run: Run) -> None:
    """A word picked in one sentence means nothing in the next, however the sentence came to change."""
    for made_for, value, choices in (("_text", run.text, OF_THE_SENTENCE), ("_model", run.model, OF_THE_MODEL)):
        digest = str(crc32(value.encode()))
        if place.get(made_for, digest) != digest:
            place.write(**dict.fromkeys(choices))
        place.write(**{made_for: digest})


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
