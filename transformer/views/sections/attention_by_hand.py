from transformer.views.blocks import Blocks
from transformer.views.visit import Visit


def attention_by_hand(visit: Visit) -> Blocks:
    yield None
