"""The sections that make this topic's page."""

from transformer.views.page import in_parts
from transformer.views.sections.positions import added, code, distance, order

PAGE = in_parts("positions", {"code": code, "added": added, "distance": distance, "order": order})
