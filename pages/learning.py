"""How the weights were learned: the backward pass, a step of one's own, and the real training."""

from transformer.views import blocks, controls
from transformer.views.lessons import right_translation
from transformer.views.link import Link
from transformer.views.page import Page, section
from transformer.views.run_link import DECODING
from transformer.views.sections.backward import backward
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
    right = Link({"target": right_translation(visit.run) or ""})
    hint = say("learning.type_right" if part == "teach" else "learning.own_output")
    box = controls.textbox(right, "target", say("learning.right"), placeholder=hint, clears=DECODING)
    is_scored = part != "replay" and visit.model.config.decoder_layers
    yield blocks.row(tabs, box.block if is_scored else None, key="parts")
    yield blocks.heading(say(f"learning.{part}_question")) if part != "backward" else None
    yield section(PARTS[part], visit, f"learning-{part}")


PAGE = Page(show, shows_any_run=True)
