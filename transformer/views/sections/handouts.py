from transformer.views.blocks import Blocks
from transformer.views.visit import Visit


def worksheet_form(visit: Visit) -> Blocks:
    yield None
