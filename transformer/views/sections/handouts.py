"""Where a teacher asks for a worksheet and its answer key."""

from transformer.views import blocks
from transformer.views.blocks import Blocks
from transformer.views.visit import Visit
from transformer.views.worksheet import seed_box


def worksheet_form(visit: Visit) -> Blocks:
    say, (seed, box) = visit.say, seed_box(visit)

    def saving(label: str, name: str, primary: bool = False) -> blocks.Block:
        save_as = f"{name}-{seed}-{visit.language}.html"
        return blocks.button(say(label), file=f"{name}.html", save_as=save_as, primary=primary)

    yield blocks.heading(say("worksheet.form_title"))
    yield blocks.text(say("worksheet.form_text"))
    yield box
    yield blocks.row(
        saving("worksheet.save_sheet", "worksheet", primary=True),
        saving("worksheet.save_key", "answer-key"),
        key="sheet_files",
    )
