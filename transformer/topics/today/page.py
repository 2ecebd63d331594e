"""The sections that make this topic's page."""

from transformer.views.page import in_parts
from transformer.views.sections.changes import changes
from transformer.views.sections.kv_cache import kv_cache

PAGE = in_parts("today", {"cache": kv_cache, "changes": changes})
