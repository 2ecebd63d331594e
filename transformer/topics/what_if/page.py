"""The sections that make this topic's page."""

from transformer.topics.what_if.rank_heads import rank_heads
from transformer.topics.what_if.switch_off import switch_off
from transformer.ui.page import in_parts

PAGE = in_parts("what_if", {"switch_off": switch_off, "rank_heads": rank_heads})
