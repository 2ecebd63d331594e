"""The sections that make this topic's page."""

from transformer.topics.today.changes import changes
from transformer.topics.today.kv_cache import kv_cache
from transformer.ui.page import in_parts

PAGE = in_parts("today", {"cache": kv_cache, "changes": changes})
