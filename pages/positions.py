"""How a Transformer knows the order of its tokens."""

from transformer.views.page import in_parts
from transformer.views.sections.positions import added, code, distance, order

PAGE = in_parts("positions", {"code": code, "added": added, "distance": distance, "order": order})
