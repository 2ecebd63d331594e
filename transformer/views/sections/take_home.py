from transformer.views.blocks import Blocks
from transformer.views.visit import Visit


def take_home_form(visit: Visit) -> Blocks:
    yield None
