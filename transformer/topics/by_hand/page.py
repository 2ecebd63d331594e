"""The sections that make this topic's page."""

from transformer.views.blocks import Blocks, heading
from transformer.views.page import Page
from transformer.views.sections.attention_by_hand import attention_by_hand
from transformer.views.visit import Visit


def show(visit: Visit) -> Blocks:
    yield heading(visit.say("by_hand.question"))
    yield from attention_by_hand(visit)


PAGE = Page(show, needs_sentence=False)
