"""The sections that make this topic's page."""

from transformer.views.page import in_parts
from transformer.views.sections.attribution import attribution
from transformer.views.sections.lens import lens
from transformer.views.sections.patching import patching
from transformer.views.sections.two_sentences import two_sentences
from transformer.views.sections.word_map import word_map

PAGE = in_parts(
    "meaning", {"map": word_map, "context": two_sentences, "lens": lens, "why": attribution, "patch": patching}
)
