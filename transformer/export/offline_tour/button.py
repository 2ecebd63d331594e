"""The offer of the tour as a file."""

from transformer.errors import InputError
from transformer.export.offline_tour import document as take_home
from transformer.ui import blocks
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.protocol import Button


def take_home_button(context: PageContext) -> Block:
    """Or why there is none."""
    try:
        take_home.require_short(context.trace)
    except InputError as error:
        return blocks.text(error.message(context.language), "notice")
    return Button(context.say("offline_tour.save"), file="tour.html")
