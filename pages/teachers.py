"""Lesson plans, a worksheet, and the tour as a file."""

from transformer.views.blocks import Blocks, columns, group
from transformer.views.course.plans import plans
from transformer.views.page import Page, section
from transformer.views.sections.handouts import worksheet_form
from transformer.views.sections.take_home import take_home_form
from transformer.views.visit import Visit


def show(visit: Visit) -> Blocks:
    take_home = section(take_home_form, visit, "take-home") if visit.runs else None
    handouts = group(section(worksheet_form, visit, "worksheet"), take_home, key="handouts")
    yield columns(section(plans, visit, "plans"), handouts, widths=(3, 1))


PAGE = Page(show, shows_any_run=True, needs_sentence=False)
