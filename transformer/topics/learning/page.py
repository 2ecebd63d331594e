"""The sections that make this topic's page."""

from functools import partial

from transformer.views import blocks, controls
from transformer.views.page import Page, Section, section
from transformer.views.sections.backward import target_box
from transformer.views.sections.replay import replay
from transformer.views.sections.residuals import residuals
from transformer.views.sections.teach import teach
from transformer.views.visit import Visit


def page(backward: Section) -> Page:
    """The backward pass is shown by the walkthrough, which is another topic."""
    return Page(partial(show, {"backward": backward, "residuals": residuals, "teach": teach, "replay": replay}), True)


def show(parts: dict[str, Section], visit: Visit) -> blocks.Blocks:
    say = visit.say
    labels = {each: say(f"learning.tab_{each}") for each in parts}
    part, tabs = controls.tabs(visit.place, "part", say("shell.part"), labels)
    visit.place.write(part=part)
    box = target_box(visit, "learning.type_right" if part == "teach" else "learning.own_output")
    yield blocks.row(tabs, box if part != "replay" else None, key="parts")
    yield blocks.heading(say(f"learning.{part}_question")) if part != "backward" else None
    yield section(parts[part], visit, f"learning-{part}")
