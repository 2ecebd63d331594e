"""The sections that make this topic's page."""

from transformer.topics.norms.by_hand import by_hand
from transformer.topics.norms.on_sentences import on_sentences
from transformer.topics.norms.race import race_section
from transformer.topics.norms.twins import twins
from transformer.ui.blocks import Blocks, heading, text
from transformer.ui.context import PageContext
from transformer.ui.page import Page, section


def show(context: PageContext) -> Blocks:
    yield heading(context.say("norms.by_hand_question"))
    yield section(by_hand, context, "by-hand")

    yield heading(context.say("norms.sentences_question"))
    yield text(context.say("norms.sentences_text"))
    yield section(on_sentences, context, "on-sentences") if context.runs else None

    yield heading(context.say("norms.twins_question"))
    yield section(twins, context, "twins")

    yield heading(context.say("norms.race_question"))
    yield text(context.say("norms.race_text"))
    yield section(race_section, context, "race")


PAGE = Page(show, needs_sentence=False)
