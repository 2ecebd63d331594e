"""The sections that make this topic's page."""

from transformer.views.page import Page
from transformer.views.sections.walkthrough import walkthrough

PAGE = Page(walkthrough, shows_any_run=True)
