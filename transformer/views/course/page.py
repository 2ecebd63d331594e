"""The course, one stop at a time. Its first stop is the app's first screen."""

from transformer.catalogue import ENTRIES
from transformer.views import blocks
from transformer.views.course.navigation import LEFT_BEHIND, chapters, current_stop, onward, strip, to_stop
from transformer.views.course.path import CHAPTER_OF, CHAPTERS, STOPS
from transformer.views.course.stops import SHOWN
from transformer.views.page import Page, link_to, section
from transformer.views.visit import Visit


def show(visit: Visit) -> blocks.Blocks:
    name = current_stop(visit)
    stop, chapter, lead = SHOWN[name], CHAPTER_OF[name], f"course.lead_{name}"
    visit.place.write(stop=name)
    if not stop.shows_any_run:
        visit.run = visit.run.plain()
    if name == STOPS[0]:
        yield from opening(visit)
        return
    yield strip(visit, name)
    yield blocks.heading(visit.say(stop.heading)) if stop.heading else None
    yield blocks.text(visit.say(lead), "lead") if lead in ENTRIES else None
    yield section(stop.show, visit, f"stop-{name}")
    if name == CHAPTERS[chapter][-1]:
        answers = [each for each in visit.place.values if each.startswith("_answer")]
        yield blocks.button(visit.say("shell.reset_answers"), dict.fromkeys(answers)) if answers else None
        yield blocks.text(visit.say(f"course.{chapter}_end"), "notice")
        following = onward(visit, name)
        yield (
            to_stop(following["label"], following["stop"])
            if following
            else link_to("walkthrough", visit.say("course.afterwards"), visit.run, tour=False)
        )


def opening(visit: Visit) -> blocks.Blocks:
    ways = {"chapters": chapters(visit), "cleared": LEFT_BEHIND}
    yield blocks.columns(
        blocks.group(
            blocks.heading(visit.say("course.opening_title")),
            blocks.text(visit.say("course.opening_text")),
            blocks.view("begin", "begin", onward=onward(visit, STOPS[0]), **ways),
            key="opening",
        ),
        section(SHOWN[STOPS[0]].show, visit),
        widths=(1, 2),
    )
    yield blocks.view("contents", "contents", **ways)


PAGE = Page(show, shows_any_run=True)
