"""The ways about: its chapters, and the row of a chapter's stops."""

from transformer.course.path import CHAPTER_OF, CHAPTERS, MERGED, STOPS
from transformer.course.protocol import Chapter, Onward, Stops
from transformer.ui import blocks
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.protocol import Link
from transformer.ui.run_params import DECODING

WITH_OWN_STEPS = ("backward",)  # and so with a Next button of their own

# What one stop's experiment did to the run stays behind at that stop.
LEFT_BEHIND = blocks.as_values(dict.fromkeys((*DECODING, "off", "donor", "patch", "snapshot", "taught")))


def current_stop(context: PageContext) -> str:
    stop = context.params.choice("stop", [*STOPS, *MERGED])
    return MERGED.get(stop, stop)


def to_stop(label: str, stop: str) -> Link:
    return blocks.link(label, "course", LEFT_BEHIND | {"stop": stop})


def chapters(context: PageContext) -> list[Chapter]:
    return [
        Chapter(context.say(f"course.{name}_short"), context.say(f"course.{name}_title"), stops)
        for name, stops in CHAPTERS.items()
    ]


def onward(context: PageContext, stop: str) -> Onward | None:
    """The next stop. A chapter's last one names the chapter that follows."""
    if stop == STOPS[-1]:
        return None
    following = STOPS[STOPS.index(stop) + 1]
    label = context.say("course.next_stop" if stop in WITH_OWN_STEPS else "browser.next")
    if CHAPTER_OF[following] != CHAPTER_OF[stop]:
        label = context.say("course.next_chapter", title=context.say(f"course.{CHAPTER_OF[following]}_short"))
    return Onward(following, context.say("course.begin") if stop == STOPS[0] else label)


def stop_label(context: PageContext, stop: str) -> str:
    return context.say("course.stop_check" if stop == CHAPTERS[CHAPTER_OF[stop]][-1] else f"course.stop_{stop}")


def strip(context: PageContext, stop: str) -> Block:
    return Stops(
        stops=[(each, stop_label(context, each)) for each in CHAPTERS[CHAPTER_OF[stop]]],
        chapters=chapters(context),
        stop=stop,
        previous=STOPS[STOPS.index(stop) - 1],
        onward=onward(context, stop),
        leads=stop not in WITH_OWN_STEPS,
        cleared=LEFT_BEHIND,
    )
