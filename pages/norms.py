"""BatchNorm against LayerNorm: by hand, on sentences, in trained twins, and in a live race."""

from transformer.ui import link, words
from transformer.ui.page import section
from transformer.ui.sections.norm_by_hand import by_hand
from transformer.ui.sections.norm_on_sentences import on_sentences
from transformer.ui.sections.race import race_section
from transformer.ui.sections.twins import twins
from transformer.ui.visit import current

visit = current()
link.show_notes()
words.heading("norms.by_hand_question")
section(by_hand, visit)

words.heading("norms.sentences_question")
words.explain("norms.sentences_text")
if visit.runs:
    section(on_sentences, visit)

words.heading("norms.twins_question")
section(twins, visit)

words.heading("norms.race_question")
words.explain("norms.race_text")
race_section()
