"""The sections that make this topic's page."""

from transformer.views.page import in_parts
from transformer.views.sections.why_attention import reach, root_d, waiting

PAGE = in_parts("why", {"reach": reach, "waiting": waiting, "root_d": root_d})
