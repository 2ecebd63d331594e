"""The attention view's block and actions."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct

from transformer.ui.protocol import Action, Block, Packed, Working

Heads = dict[str, dict[str, Packed]]  # by a head's id, then by the part: see `maps.parts_of`


class OpenHead(Action):
    kind: str
    layer: int
    head: int


class PickRow(Action):
    token: int


class HideEnds(Action):
    hide: bool


class MergeWords(Action):
    """Only in a saved file, which has the words at hand. The app sets the link's value."""

    by_words: bool


@dataclass
class Selection:
    kind: str = ""
    layer: int = 0
    head: int = 0
    token: int = 0
    hide: bool = False  # start and end tokens
    by_words: bool = False
    name: str = "weights"  # the part that holds the picked cell
    index: Sequence[int] | None = None


class MapEntry(Struct):
    label: str
    tokens: Sequence[int]


class Thumbnails(Struct):
    height: int
    width: int
    pixels: Packed


class MapLayout(Struct):
    rows: Sequence[MapEntry]
    columns: Sequence[MapEntry]
    thumbnails: Thumbnails


class AttentionKind(Struct):
    """Its `tokens`, and its `words` if they differ, are two layouts each: with start and end tokens, and without."""

    kind: str
    layers: int
    heads: int
    queries: Sequence[str]
    keys: Sequence[str]
    has_pieces: bool
    tokens: Sequence[MapLayout]
    words: Sequence[MapLayout] | None
    watched: bool = False  # it is from somebody's own module, and its `kind` says nothing about it


class PatchedImage(Struct):
    """Its patches are the last keys, row by row."""

    url: str
    rows: int
    columns: int
    has_queries: bool  # they are the last queries too


class Attention(Block):
    kinds: Sequence[AttentionKind]
    heads: Heads
    selection: Selection
    working: Working | None = None  # a saved file has no arithmetic
    run: str = ""  # its fingerprint
    reveal: bool = False  # scrolls the opened head into sight
    doubts: Sequence[str] = ()
    image: PatchedImage | None = None
    key: str = "attention"
