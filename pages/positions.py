"""How a Transformer knows the order of its tokens."""

from transformer.ui.page import in_parts
from transformer.ui.sections.positions import added, code, distance, order

in_parts("positions", {"code": code, "added": added, "distance": distance, "order": order})
