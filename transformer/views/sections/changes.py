from transformer.views.blocks import Blocks
from transformer.views.visit import Visit


def changes(visit: Visit) -> Blocks:
    yield None
