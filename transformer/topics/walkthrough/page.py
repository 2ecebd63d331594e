"""The sections that make this topic's page."""

from transformer.topics.walkthrough.section import walkthrough
from transformer.ui.page import Page

PAGE = Page(walkthrough, shows_any_run=True)
