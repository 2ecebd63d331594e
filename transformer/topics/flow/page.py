"""The sections that make this topic's page."""

from transformer.topics.flow.section import flow
from transformer.ui.page import Page

PAGE = Page(flow, shows_any_run=True)
