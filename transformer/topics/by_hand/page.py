"""The sections that make this topic's page."""

from transformer.topics.by_hand.section import attention_by_hand
from transformer.ui.blocks import Blocks, heading
from transformer.ui.context import PageContext
from transformer.ui.page import Page


def show(context: PageContext) -> Blocks:
    yield heading(context.say("by_hand.question"))
    yield from attention_by_hand(context)


PAGE = Page(show, needs_sentence=False)
