"""The sections that make this topic's page."""

from transformer.topics.meaning.attribution import attribution
from transformer.topics.meaning.lens import lens
from transformer.topics.meaning.patching import patching
from transformer.topics.meaning.two_sentences import two_sentences
from transformer.topics.meaning.word_map import word_map
from transformer.ui.page import in_parts

PAGE = in_parts(
    "meaning", {"map": word_map, "context": two_sentences, "lens": lens, "why": attribution, "patch": patching}
)
