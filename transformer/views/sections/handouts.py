"""Where a teacher asks for a worksheet and its answer key."""

from transformer.views import blocks
from transformer.views.blocks import Blocks
from transformer.views.visit import Visit
from transformer.views.worksheet import seed_box


def worksheet_form(visit: Visit) -> Blocks:
    yield blocks.heading(visit.say("worksheet.form_title"))
    yield blocks.text(visit.say("worksheet.form_text"))
    yield seed_box(visit).block
    yield blocks.row(
        blocks.button(visit.say("worksheet.save_sheet"), file="worksheet.html", primary=True),
        blocks.button(visit.say("worksheet.save_key"), file="answer-key.html"),
        key="sheet_files",
    )
