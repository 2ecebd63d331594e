"""Self-attention against an RNN and a CNN, and the reason for √d."""

from transformer.views.page import in_parts
from transformer.views.sections.why_attention import reach, root_d, waiting

PAGE = in_parts("why", {"reach": reach, "waiting": waiting, "root_d": root_d})
