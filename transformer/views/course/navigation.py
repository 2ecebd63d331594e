"""The ways about: its chapters, and the row of a chapter's stops."""

from transformer.views import blocks
from transformer.views.blocks import Block
from transformer.views.course.path import CHAPTER_OF, CHAPTERS, STOPS
from transformer.views.panel import Payload
from transformer.views.run_link import DECODING
from transformer.views.visit import Visit

WITH_OWN_STEPS = ("backward",)  # and so with a Next button of their own

# What one stop's experiment did to the run stays behind at that stop.
LEFT_BEHIND = blocks.as_values(dict.fromkeys((*DECODING, "off", "donor", "patch", "snapshot", "taught")))


def current_stop(visit: Visit) -> str:
    return visit.place.choice("stop", STOPS)


def to_stop(label: str, stop: str) -> Block:
    return blocks.link(label, "course", LEFT_BEHIND | {"stop": stop})


def chapters(visit: Visit) -> list[Payload]:
    return [
        {"label": visit.say(f"course.{name}_short"), "title": visit.say(f"course.{name}_title"), "stops": stops}
        for name, stops in CHAPTERS.items()
    ]


def onward(visit: Visit, stop: str) -> Payload | None:
    """The next stop. A chapter's last one names the chapter that follows."""
    if stop == STOPS[-1]:
        return None
    following = STOPS[STOPS.index(stop) + 1]
    label = visit.say("course.next_stop" if stop in WITH_OWN_STEPS else "browser.next")
    if CHAPTER_OF[following] != CHAPTER_OF[stop]:
        label = visit.say("course.next_chapter", title=visit.say(f"course.{CHAPTER_OF[following]}_short"))
    return {"stop": following, "label": visit.say("course.begin") if stop == STOPS[0] else label}


def stop_label(visit: Visit, stop: str) -> str:
    return visit.say("course.stop_check" if stop == CHAPTERS[CHAPTER_OF[stop]][-1] else f"course.stop_{stop}")


def strip(visit: Visit, stop: str) -> Block:
    return blocks.view(
        "stops",
        "stops",
        stops=[[each, stop_label(visit, each)] for each in CHAPTERS[CHAPTER_OF[stop]]],
        chapters=chapters(visit),
        stop=stop,
        previous=STOPS[STOPS.index(stop) - 1],
        onward=onward(visit, stop),
        leads=stop not in WITH_OWN_STEPS,
        cleared=LEFT_BEHIND,
    )
