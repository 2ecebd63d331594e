"""Readable labels for tokens, which are really runs of bytes and may split a character."""

import re
from collections import Counter
from collections.abc import Sequence

from transformer.text.spelling import has_chinese

CONTINUES = "·"  # marks a piece that continues the word before it
LOWERED_DIGITS = "₀₁₂₃₄₅₆₇₈₉"
_LOWERED = str.maketrans("0123456789", LOWERED_DIGITS)
_VISIBLE = {" ": "␣", "\n": "↵", "\t": "⇥", "\r": "␍"}


def readable(pieces: Sequence[bytes], verbatim: bool = False) -> list[str]:
    """One label for each piece: "cat", "·s", or "饕[2/3]" for the second of a character's three pieces.

    `verbatim` shows where a word starts by its space instead: "␣cat", "s".
    """
    owners = [number for number, piece in enumerate(pieces) for _ in piece]
    parts: list[list[str]] = [[] for _ in pieces]
    continuing = set()
    offset, previous = 0, ""
    for character in b"".join(pieces).decode(errors="surrogateescape"):
        size = len(character.encode(errors="surrogateescape"))
        sharing = sorted(set(owners[offset : offset + size]))
        for place, owner in enumerate(sharing, 1):
            parts[owner].append(character if len(sharing) == 1 else f"{_shown(character)}[{place}/{len(sharing)}]")
        if _in_word(previous) and _in_word(character) and owners[offset - 1] != owners[offset]:
            continuing.add(owners[offset])
        offset, previous = offset + size, character

    labels = []
    for number, own in enumerate(parts):
        continues = number in continuing and not verbatim
        trimmed = own[1:] if len(own) > 1 and own[0] == " " and not verbatim else own
        labels.append(CONTINUES * continues + "".join(_shown(part) if len(part) == 1 else part for part in trimmed))
    return labels


def with_visible_spaces(text: str) -> str:
    """Marks the white space that a page would swallow: all but single spaces between words."""
    return re.sub(r"[\n\t\r]| {2,}", lambda run: "".join(map(_VISIBLE.__getitem__, run[0])), text)


def _in_word(character: str) -> bool:
    return character.isalnum() and not has_chinese(character)


def _shown(character: str) -> str:
    if "\udc80" <= character <= "\udcff":  # a byte that belongs to no whole character
        return f"[0x{ord(character) - 0xDC00:02X}]"
    if character in _VISIBLE:
        return _VISIBLE[character]
    return character if character.isprintable() and character != "\ufffd" else f"[U+{ord(character):04X}]"


def distinct(labels: Sequence[str], start: int = 0) -> list[str]:
    """A token that occurs more than once carries its position: "the₀", "the₃". `start` is the first one's."""
    counts = Counter(labels)
    return [label + str(at).translate(_LOWERED) * (counts[label] > 1) for at, label in enumerate(labels, start)]
