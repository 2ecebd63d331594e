"""Every step of the forward pass, and the arithmetic behind any number."""

from transformer.ui import link
from transformer.ui.sections.walkthrough import read_link, walkthrough
from transformer.ui.visit import current

visit = current()
read_link(visit)
link.show_notes()
walkthrough(visit)
