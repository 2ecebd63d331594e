"""From probabilities to text, in use and in training."""

from transformer.ui.page import in_parts
from transformer.ui.sections.decoding import beam, by_hand, sampling
from transformer.ui.sections.teacher_forcing import forcing, masks

in_parts("decoding", {"by_hand": by_hand, "sampling": sampling, "beam": beam, "forcing": forcing, "masks": masks})
