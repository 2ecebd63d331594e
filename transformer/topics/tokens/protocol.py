"""The blocks that show tokens, and the merges that made them."""

from collections.abc import Sequence

from msgspec import Struct

from transformer.ui.protocol import Block


class TokenRow(Block):
    key: str
    title: str
    labels: Sequence[str]
    ids: Sequence[int]


class MergeRow(Struct):
    title: str
    labels: Sequence[str]
    spans: Sequence[int]  # how many of the first row's pieces each token covers
    joined: int | None = None  # the token that this row's merge made


class Merges(Block):
    key: str
    rows: Sequence[MergeRow]
