"""The sections that make this topic's page."""

from transformer.topics.attention.find_head import find_head, open_classic
from transformer.topics.attention.section import attention
from transformer.ui.blocks import Blocks, heading
from transformer.ui.context import PageContext
from transformer.ui.page import Page


def show(context: PageContext) -> Blocks:
    open_classic(context)
    yield from attention(context)
    yield heading(context.say("attention.find_question"))
    yield from find_head(context)


PAGE = Page(show, shows_any_run=True)
