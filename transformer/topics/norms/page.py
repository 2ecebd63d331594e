"""The sections that make this topic's page."""

from transformer.views.blocks import Blocks, heading, text
from transformer.views.page import Page, section
from transformer.views.sections.norm_by_hand import by_hand
from transformer.views.sections.norm_on_sentences import on_sentences
from transformer.views.sections.race import race_section
from transformer.views.sections.twins import twins
from transformer.views.visit import Visit


def show(visit: Visit) -> Blocks:
    yield heading(visit.say("norms.by_hand_question"))
    yield section(by_hand, visit, "by-hand")

    yield heading(visit.say("norms.sentences_question"))
    yield text(visit.say("norms.sentences_text"))
    yield section(on_sentences, visit, "on-sentences") if visit.runs else None

    yield heading(visit.say("norms.twins_question"))
    yield section(twins, visit, "twins")

    yield heading(visit.say("norms.race_question"))
    yield text(visit.say("norms.race_text"))
    yield section(race_section, visit, "race")


PAGE = Page(show, needs_sentence=False)
