"""Reads a request's run, brings it into range, and applies the actions that change it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from zlib import crc32

from transformer.analysis.teaching import StepError
from transformer.catalogue import LANGUAGES, phrase
from transformer.embed.requests import ViewState
from transformer.errors import InputError
from transformer.running.model import Model
from transformer.running.run import Run
from transformer.ui import blocks, training_steps
from transformer.ui.context import ModelStore, PageContext
from transformer.ui.examples import example_of, examples_for
from transformer.ui.protocol import Action, Block, ChooseModel, Enter, Forget, Teach
from transformer.ui.run_params import read_run
from transformer.ui.url_state import FORMAT, UrlState

WITH_THE_MODEL = dict.fromkeys(("picks", "patch", "snapshot", "taught", "controls", "chat", "pair"))
OF_THE_MODEL = ("token", "answer", "against", "why")
OF_THE_SENTENCE = (*OF_THE_MODEL, "look_up", "other", "explained", "climb", "sweep", "word", "find_query", "find_key")


@dataclass(frozen=True)
class Arrival:
    """A request, read."""

    context: PageContext
    typed: UrlState  # its run, as it was given
    problems: Sequence[Block]


def arrive(state: ViewState, actions: Sequence[Action], models: ModelStore, any_run: bool = True) -> Arrival:
    typed, params = UrlState(state.run), UrlState(state.params)
    params.choice("v", [FORMAT])
    language = read_language(params)
    params.write(v=FORMAT)

    problems = []
    name, model = _linked_model(typed, models)
    if typed.mistakes:  # it is worth more than a note on arrival: after a restart, it may happen at any time
        problems.append(blocks.text(typed.notes(language)[0], "notice"))
        typed.mistakes.clear()
    for action in actions:
        if isinstance(action, Enter) and action.to == "model":  # from the bar's list
            action = ChooseModel(action.value)
        if isinstance(action, ChooseModel):
            try:
                name, model = action.model, models.model(action.model)
                _change_model(typed, model, action.text)
            except InputError as error:
                problems.append(blocks.text(error.message(language), "problem"))
    if "text" not in typed:
        typed.write(text=examples_for(model)[0].text)
    if not typed.get("target").strip():
        typed.write(target=None)
    elif not model.config.decoder_layers:
        problems.append(blocks.text(phrase("errors.no_decoder", language, model=name), "notice"))

    run = _joined(read_run(typed, name, model), model)
    run, refusals = _with_steps(run, typed, params, actions, models)
    problems += [blocks.text(error.message(language), "problem") for error in refusals]
    try:
        if run.patch:
            models.trace(run)
    except InputError as error:
        problems.append(blocks.text(error.message(language), "problem"))
        run = replace(run, patch=None)
    _forget_choices(params, run)
    context = PageContext(models, run if any_run else run.plain(), params, language, actions, carried=run)
    try:
        models.trace(context.run)
    except InputError as error:
        problems.append(blocks.text(error.message(language), "notice" if error.cause == "empty_text" else "problem"))
        context.runs = False
    return Arrival(context, typed, problems)


def read_language(params: UrlState) -> str:
    if params.get("lang").lower()[:2] in LANGUAGES:  # such as zh-CN
        params.write(lang=params.get("lang").lower()[:2])
    params.write(lang=params.choice("lang", list(LANGUAGES)))
    return params.get("lang")


def _with_steps(
    run: Run, typed: UrlState, params: UrlState, actions: Sequence[Action], models: ModelStore
) -> tuple[Run, list[InputError]]:
    """The run with its training steps, after any new step or Reset; and why steps could not be taken."""
    own, refusals = training_steps.kept(params, run), list[InputError]()
    if "taught" not in typed:
        run = replace(run, gradient_steps=own)
    try:
        models.fine_tuned(run.weights)
    except StepError as error:
        run, refusals = replace(run, gradient_steps=run.gradient_steps[: error.steps_taken]), [error]
    except InputError as error:
        run, refusals = replace(run, snapshot=None, gradient_steps=()), [error]
    if not own:  # those of a link become the visitor's
        training_steps.keep(params, run)

    for action in (each for each in actions if isinstance(each, Teach | Forget)):
        taught = replace(run, gradient_steps=training_steps.kept(params, run))
        try:
            if isinstance(action, Teach):
                taught = training_steps.with_one_more(taught, training_steps.learning_rate(params))
                models.fine_tuned(taught.weights)
                typed.write(target=None)
            else:
                taught = replace(taught, gradient_steps=(), picks=())
        except InputError as error:
            return run, [*refusals, error]
        training_steps.keep(params, run := taught)
    return run, refusals


def _forget_choices(params: UrlState, run: Run) -> None:
    """A word picked in one sentence means nothing in the next, however the sentence came to change."""
    for made_for, value, choices in (("_text", run.text, OF_THE_SENTENCE), ("_model", run.model, OF_THE_MODEL)):
        digest = str(crc32(value.encode()))
        if params.get(made_for, digest) != digest:
            params.write(**dict.fromkeys(choices))
        params.write(**{made_for: digest})


def _linked_model(typed: UrlState, models: ModelStore) -> tuple[str, Model]:
    usual = models.names()[0]
    try:
        return typed.get("model", usual), models.model(typed.get("model", usual))
    except InputError:
        typed.mistaken("model", usual)
        typed.write(**WITH_THE_MODEL)
        return usual, models.model(usual)


def _change_model(typed: UrlState, model: Model, text: str | None) -> None:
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
