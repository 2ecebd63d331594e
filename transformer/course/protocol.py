"""The course's own blocks."""

from collections.abc import Sequence

from msgspec import Struct

from transformer.ui.protocol import Block, Changes, Packed


class Chapter(Struct):
    label: str
    title: str
    stops: Sequence[str]


class Onward(Struct):
    stop: str
    label: str


class Stops(Block, kw_only=True):
    key: str = "stops"
    stops: Sequence[tuple[str, str]]  # name and label
    chapters: Sequence[Chapter]  # none on the short route
    stop: str
    previous: str
    onward: Onward | None
    leads: bool  # or else the stop has a Next button of its own
    cleared: Changes


class Begin(Block):
    chapters: Sequence[Chapter]
    cleared: Changes
    onward: Onward | None
    short: Onward  # to the short route
    key: str = "begin"


class Contents(Block):
    chapters: Sequence[Chapter]
    cleared: Changes
    key: str = "contents"


class Whole(Block, kw_only=True):
    key: str = "whole"
    titles: Sequence[str]
    keys: Sequence[str]
    queries: Sequence[str]
    weights: Packed
    among_keys: Packed | None
    query: int
    picked_key: int
