"""The sections that make this topic's page."""

from transformer.topics.why.sections import reach, root_d, waiting
from transformer.ui.page import in_parts

PAGE = in_parts("why", {"reach": reach, "waiting": waiting, "root_d": root_d})
