"""The offer of the tour as a file."""

from transformer.errors import InputError
from transformer.views import blocks, take_home
from transformer.views.blocks import Block
from transformer.views.visit import Visit


def take_home_button(visit: Visit) -> Block:
    """Or why there is none."""
    try:
        take_home.require_short(visit.trace)
    except InputError as error:
        return blocks.text(error.message(visit.language), "notice")
    return blocks.button(visit.say("take_home.save"), file="tour.html")
