"""The sections that make this topic's page."""

from transformer.views.page import in_parts
from transformer.views.sections.rank_heads import rank_heads
from transformer.views.sections.what_if import switch_off

PAGE = in_parts("what_if", {"switch_off": switch_off, "rank_heads": rank_heads})
