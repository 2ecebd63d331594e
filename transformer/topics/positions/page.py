"""The sections that make this topic's page."""

from transformer.topics.positions.sections import added, code, distance, order
from transformer.ui.page import in_parts

PAGE = in_parts("positions", {"code": code, "added": added, "distance": distance, "order": order})
