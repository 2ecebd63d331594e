"""How the weights were learned: the backward pass, a step of one's own, and the real training."""

from transformer.views import blocks, controls
from transformer.views.page import Page, section
from transformer.views.sections.backward import backward, target_box
from transformer.views.sections.replay import replay
from transformer.views.sections.residuals import residuals
from transformer.views.sections.teach import teach
from transformer.views.visit import Visit

PARTS = {"backward": backward, "residuals": residuals, "teach": teach, "replay": replay}


def show(visit: Visit) -> blocks.Blocks:
    say = visit.say
    part, tabs = controls.tabs(
        visit.place, "part", say("shell.part"), {each: say(f"learning.tab_{each}") for each in PARTS}
    )
    visit.place.write(part=part)
    box = target_box(visit, "learning.type_right" if part == "teach" else "learning.own_output")
    yield blocks.row(tabs, box if part != "replay" else None, key="parts")
    yield blocks.heading(say(f"learning.{part}_question")) if part != "backward" else None
    yield section(PARTS[part], visit, f"learning-{part}")


PAGE = Page(show, shows_any_run=True)
