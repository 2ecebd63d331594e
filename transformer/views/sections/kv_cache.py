from transformer.views.blocks import Blocks
from transformer.views.visit import Visit


def kv_cache(visit: Visit) -> Blocks:
    yield None
