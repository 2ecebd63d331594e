"""The sections that make this topic's page."""

from functools import partial

from transformer.topics.learning.replay import replay
from transformer.topics.learning.residuals import residuals
from transformer.topics.learning.teach import teach
from transformer.ui import blocks, controls
from transformer.ui.context import PageContext
from transformer.ui.gradient_step import target_box
from transformer.ui.page import Page, Section, section


def page(backward: Section) -> Page:
    """The backward pass is shown by the walkthrough, which is another topic."""
    return Page(partial(show, {"backward": backward, "residuals": residuals, "teach": teach, "replay": replay}), True)


def show(parts: dict[str, Section], context: PageContext) -> blocks.Blocks:
    say = context.say
    labels = {each: say(f"learning.tab_{each}") for each in parts}
    part, tabs = controls.tabs(context.params, "part", say("shell.part"), labels)
    context.params.write(part=part)
    box = target_box(context, "learning.type_right" if part == "teach" else "learning.own_output")
    yield blocks.row(tabs, box if part != "replay" else None, key="parts")
    yield blocks.heading(say(f"learning.{part}_question")) if part != "backward" else None
    yield section(parts[part], context, f"learning-{part}")
