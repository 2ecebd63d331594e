"""Lesson plans, a worksheet, and the tour as a file."""

from transformer.views.blocks import Blocks
from transformer.views.page import Page, section
from transformer.views.sections.handouts import worksheet_form
from transformer.views.sections.take_home import take_home_form
from transformer.views.visit import Visit


def show(visit: Visit) -> Blocks:
    yield section(worksheet_form, visit, "worksheet")
    yield section(take_home_form, visit, "take-home") if visit.runs else None


PAGE = Page(show, shows_any_run=True, needs_sentence=False)
