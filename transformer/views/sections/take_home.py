"""The offer of the tour as a file."""

from collections.abc import Iterator

from transformer.errors import InputError
from transformer.views import blocks, take_home
from transformer.views.blocks import Block
from transformer.views.visit import Visit


def take_home_form(visit: Visit) -> Iterator[Block]:
    yield blocks.heading(visit.say("take_home.heading"))
    yield blocks.text(visit.say("take_home.text", tokens=take_home.MAX_TOKENS, size=take_home.MAX_MEGABYTES))
    yield take_home_button(visit)


def take_home_button(visit: Visit) -> Block:
    """Or why there is none."""
    try:
        take_home.require_short(visit.trace)
    except InputError as error:
        return blocks.text(error.message(visit.language), "notice")
    return blocks.button(visit.say("take_home.save"), file="tour.html")
