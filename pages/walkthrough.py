"""Every step of the forward pass, and the arithmetic behind any number."""

from transformer.views.page import Page
from transformer.views.sections.walkthrough import walkthrough

PAGE = Page(walkthrough, shows_any_run=True)
