"""Attention on numbers that the visitor types."""

from transformer.views.page import Page
from transformer.views.sections.attention_by_hand import attention_by_hand

PAGE = Page(attention_by_hand, needs_sentence=False)
