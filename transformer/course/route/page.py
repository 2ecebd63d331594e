"""One stop of the route: a few sentences over the picture, or the three questions at the end."""

from dataclasses import replace
from functools import partial

from transformer.analysis.heads import clearest_head
from transformer.checkpoints.loading import TWINS
from transformer.course.navigation import LEFT_BEHIND, to_stop
from transformer.course.path import STOPS
from transformer.course.protocol import Onward, Stops
from transformer.course.questions import attention, layers
from transformer.course.questions.cards import question_cards
from transformer.course.route.stops import ATTENTION, PICTURED, QUESTIONS, ROUTE, place_of, quoted
from transformer.course.route.word import followed_word
from transformer.running.run import Run
from transformer.topics.flow.place import NONE
from transformer.topics.flow.section import flow_block
from transformer.ui import blocks
from transformer.ui.blocks import Blocks
from transformer.ui.caveats import say_of_run
from transformer.ui.context import PageContext
from transformer.ui.page import link_to, section

ASKED = {"softmax": attention.softmax, "batch_moves": layers.batch_moves, "cross_keys": attention.cross_keys}


def route(context: PageContext) -> Blocks:
    name = context.params.choice("stop", ROUTE)
    context.run = replace(context.run.plain(), snapshot=None)
    body = section(questions if name == QUESTIONS else partial(pictured, name), context, f"stop-{name}")
    yield strip(context, name)  # after the body, which settles the word that the strip's links carry
    yield body


def strip(context: PageContext, name: str) -> Stops:
    """A chosen word goes along to every stop, and a chosen head to those of the same attention."""
    at, is_attention = ROUTE.index(name), name in PICTURED and PICTURED[name].part == ATTENTION
    carried = {each: context.params.get(each) or None for each in ("word", "head")[: 1 + is_attention]}
    return Stops(
        stops=[(each, context.say(f"route.{each}_label")) for each in ROUTE],
        chapters=[],
        stop=name,
        previous=ROUTE[at - 1] if at else STOPS[0],
        onward=None if name == QUESTIONS else Onward(ROUTE[at + 1], context.say("browser.next")),
        leads=True,
        cleared=LEFT_BEHIND | carried,
    )


def chosen_word(context: PageContext) -> int | None:
    """A click on one of the encoder's tokens chooses it."""
    params = context.params
    stack, _, position = params.get("token").partition(",")
    if stack == "encoder":
        params.write(word=position, token=None)
    return params.number("word", 0, len(context.trace.source_ids) - 1) if "word" in params else None


def pictured(name: str, context: PageContext) -> Blocks:
    stop, run = PICTURED[name], context.run
    if run.model not in TWINS.values():
        yield blocks.text(context.say("route.other_model", model=run.model), "notice")
        yield blocks.row(
            blocks.button(context.say("route.use_translator"), {"model": TWINS["layer"]}, primary=True),
            link_to("flow", context.say("route.see_model", model=run.model), run),
        )
        return
    word = context.once_a_run(followed_word, chosen_word(context))
    usual_layers = {"encoder": context.once_a_run(clearest_head, "encoder").layer}
    if stop.norm and TWINS[stop.norm] != run.model:
        context = replace(context, run=Run(TWINS[stop.norm], run.text, run.target))
        word = context.once_a_run(followed_word, word.source)
    place = place_of(context, stop, word, usual_layers)
    values = quoted(context, place, word)
    yield blocks.text(say_of_run(context, f"route.{name}", **values), "lead")
    is_as_usual = place.opened == (stop.part if stop.is_open else NONE)
    yield flow_block(context, place, "course", context.say(f"route.{name}_try", **values) if is_as_usual else "")


def questions(context: PageContext) -> Blocks:
    yield blocks.heading(context.say("course.check"))
    yield from question_cards(context, ASKED)
    answers = [each for each in context.params.values if each.startswith("_answer")]
    yield blocks.button(context.say("shell.reset_answers"), dict.fromkeys(answers)) if answers else None
    yield blocks.text(context.say("route.end"), "notice")
    yield blocks.row(
        to_stop(context.say("route.to_course"), STOPS[1]), link_to("flow", context.say("route.to_picture"), context.run)
    )
