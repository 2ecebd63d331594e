"""Every attention head, one of them opened, and a search for heads."""

from transformer.ui import link, words
from transformer.ui.page import section
from transformer.ui.sections.attention import attention, read_link
from transformer.ui.sections.find_head import find_head, prepare_classic
from transformer.ui.visit import current

visit = current()
read_link(visit)
prepare_classic(visit)
link.show_notes()
attention(visit)
words.heading("attention.find_question")
section(find_head, visit)
