"""The sections that make this topic's page."""

from transformer.views.blocks import Blocks, heading
from transformer.views.page import Page
from transformer.views.sections.attention import attention
from transformer.views.sections.find_head import find_head, open_classic
from transformer.views.visit import Visit


def show(visit: Visit) -> Blocks:
    open_classic(visit)
    yield from attention(visit)
    yield heading(visit.say("attention.find_question"))
    yield from find_head(visit)


PAGE = Page(show, shows_any_run=True)
