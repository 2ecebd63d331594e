"""The sections that make this topic's page."""

from transformer.topics.decoding.beam import beam
from transformer.topics.decoding.choosing import by_hand, sampling
from transformer.topics.decoding.teacher_forcing import forcing, masks
from transformer.ui.page import in_parts

PAGE = in_parts(
    "decoding", {"by_hand": by_hand, "sampling": sampling, "beam": beam, "forcing": forcing, "masks": masks}
)
