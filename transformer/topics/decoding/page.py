"""The sections that make this topic's page."""

from transformer.views.page import in_parts
from transformer.views.sections.beam import beam
from transformer.views.sections.decoding import by_hand, sampling
from transformer.views.sections.teacher_forcing import forcing, masks

PAGE = in_parts(
    "decoding", {"by_hand": by_hand, "sampling": sampling, "beam": beam, "forcing": forcing, "masks": masks}
)
