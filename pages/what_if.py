"""What each part is for, seen by switching it off."""

from transformer.ui.page import in_parts
from transformer.ui.sections.what_if import rank_heads, switch_off

in_parts("what_if", {"switch_off": switch_off, "rank_heads": rank_heads})
