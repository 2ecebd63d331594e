"""Every term, in the order of the course, with the symbols that other courses use beside ours."""

from transformer.views import blocks
from transformer.views.course.navigation import to_stop
from transformer.views.course.path import CHAPTER_OF, STOPS
from transformer.views.glossary import TERMS
from transformer.views.page import Page
from transformer.views.visit import Visit


def show(visit: Visit) -> blocks.Blocks:
    say = visit.say
    rows = [
        [say(f"glossary.{key}"), say(f"glossary.{key}_text"), term.ours, term.courses, [to_stop(chapter, term.stop)]]
        for key, term in sorted(TERMS.items(), key=lambda each: STOPS.index(each[1].stop))
        for chapter in [say(f"course.{CHAPTER_OF[term.stop]}_short")]
    ]
    header = [say(f"glossary.column_{each}") for each in ("term", "meaning", "ours", "courses", "stop")]
    yield blocks.heading(say("shell.page_glossary"))
    yield blocks.text(say("glossary.introduction"))
    yield blocks.table(header, rows) | {"wordy": True}


PAGE = Page(show, needs_sentence=False)
