"""The course, one stop at a time. Its first stop is the app's first screen."""

from transformer.catalogue import ENTRIES
from transformer.course.ending import ending
from transformer.course.navigation import LEFT_BEHIND, chapters, current_stop, onward, strip, to_stop
from transformer.course.path import CHAPTER_OF, CHAPTERS, STOPS
from transformer.course.protocol import Begin, Contents, Onward
from transformer.course.route.page import route
from transformer.course.route.stops import ROUTE
from transformer.course.stops import SHOWN
from transformer.ui import blocks
from transformer.ui.context import PageContext
from transformer.ui.page import Page, section


def show(context: PageContext) -> blocks.Blocks:
    if context.params.get("stop") in ROUTE:
        yield from route(context)
        return
    name = current_stop(context)
    stop, chapter, lead = SHOWN[name], CHAPTER_OF[name], f"course.lead_{name}"
    context.params.write(stop=name)
    if not stop.shows_any_run:
        context.run = context.run.plain()
    if name == STOPS[0]:
        yield from opening(context)
        return
    yield strip(context, name)
    yield blocks.heading(context.say(stop.heading)) if stop.heading else None
    yield blocks.text(context.say(lead), "lead") if lead in ENTRIES else None
    yield section(stop.show, context, f"stop-{name}")
    if name == CHAPTERS[chapter][-1]:
        answers = [each for each in context.params.values if each.startswith("_answer")]
        yield blocks.button(context.say("shell.reset_answers"), dict.fromkeys(answers)) if answers else None
        yield blocks.text(context.say(f"course.{chapter}_end"), "notice")
        following = onward(context, name)
        yield to_stop(following.label, following.stop) if following else ending(context)


def opening(context: PageContext) -> blocks.Blocks:
    yield blocks.columns(
        blocks.group(
            blocks.heading(context.say("course.opening_title")),
            blocks.text(context.say("course.opening_text")),
            Begin(
                chapters(context), LEFT_BEHIND, onward(context, STOPS[0]), Onward(ROUTE[0], context.say("route.begin"))
            ),
            key="opening",
        ),
        section(SHOWN[STOPS[0]].show, context),
        widths=(1, 2),
    )
    yield Contents(chapters(context), LEFT_BEHIND)


PAGE = Page(show, shows_any_run=True)
