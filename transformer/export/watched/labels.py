"""Which tokens belong on which axis. A module does not say, so an axis that is in doubt is numbered."""

import re
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from PIL import Image
from torch import Tensor

from transformer.errors import InputError
from transformer.export.own_attention import are_of_a_batch, labelled, of_one_sentence
from transformer.export.watched.image import Grid, extra_tokens, grid_of, pictures_of
from transformer.own_code.records import Seen
from transformer.text.vocabulary import Tokens

Side = Literal["source", "target"] | None

_DECODER = re.compile(r"decode|(?<![a-z])dec(?![a-z])", re.IGNORECASE)
_ENCODER = re.compile(r"encode|(?<![a-z])enc(?![a-z])", re.IGNORECASE)
_CROSS = re.compile(r"cross|multihead_attn|encoder_att|enc_?dec|enc_att|src_att|memory", re.IGNORECASE)
_SELF = re.compile(r"self|slf|masked", re.IGNORECASE)


def sides_of(name: str) -> tuple[Side, Side]:
    """Of the queries and of the keys, as far as the module's path tells."""
    if _DECODER.search(name):
        return "target", "source" if _CROSS.search(name) else "target" if _SELF.search(name) else None
    return ("source", "source") if _ENCODER.search(name) else (None, None)


class Labels:
    """Tokens or a picture that were given for one example alone belong to the example `first`."""

    def __init__(self, seen: Seen, tokens: Any, target_tokens: Any, image: object, patches: Any, first: int) -> None:
        given = {"source": tokens, "target": target_tokens}
        self.tokens = {side: _by_example(each, first) for side, each in given.items() if each is not None}
        pictures = [] if image is None else pictures_of(image)
        self.pictures = dict(enumerate(pictures, first if len(pictures) == 1 else 0))
        self.patches = None if patches is None else _checked_grid(patches)

        self.batches = {len(each.weights) for each in seen.attention} or {len(each.input) for each in seen.norms}
        axes = set(_axes(seen))
        self.in_doubt = {length for length, side in axes if side == "source" and (length, "target") in axes}
        lengths = {length for length, _ in axes} or {size for norm in seen.norms for size in norm.input.shape}
        for each in (each for examples in self.tokens.values() for each in examples.values()):
            if len(each) not in lengths:
                raise InputError("watched_tokens", count=len(each), lengths=_listed(lengths))
        keys = {each.k.shape[2] for each in seen.attention}
        if pictures and not any(grid_of(pictures[0], count, self.patches) for count in keys):
            raise InputError("image_grid", lengths=_listed(keys))

    def given(self, length: int, side: Side, example: int) -> Tokens | None:
        fitting = {name: each[example] for name, each in self.tokens.items() if len(each.get(example, ())) == length}
        if length in self.in_doubt or len(fitting) > 1:
            return fitting.get(side or "")
        return next(iter(fitting.values()), None)

    def picture(self, length: int, side: Side, example: int) -> tuple[Image.Image, Grid] | None:
        picture = self.pictures.get(example)
        if picture is None or side == "target" or self.given(length, side, example):
            return None
        grid = grid_of(picture, length, self.patches)
        return (picture, grid) if grid else None

    def of(self, length: int, side: Side, example: int) -> Tokens:
        """A patch goes by its row and column, and anything unknown by its position."""
        if found := self.given(length, side, example):
            return found
        names, extra = [str(at) for at in range(length)], 0
        if picture := self.picture(length, side, example):
            extra = extra_tokens(picture[1], length)
            names = ["[CLS]"] if extra == 1 else [f"[{at}]" for at in range(extra)]
            names += [f"({row},{column})" for row, column in np.ndindex(picture[1])]
        return Tokens([0] * length, names, [at < extra for at in range(length)])


def _axes(seen: Seen) -> Iterator[tuple[int, Side]]:
    for each in seen.attention:
        yield from zip(each.weights.shape[2:], sides_of(each.name), strict=True)


def _by_example(tokens: Any, first: int) -> dict[int, Tokens]:
    tokens = tokens.tolist() if isinstance(tokens, Tensor | np.ndarray) else tokens
    batch = tokens if are_of_a_batch(tokens) else [tokens]
    return {at: labelled(of_one_sentence(each, None)) for at, each in enumerate(batch, first * (len(batch) == 1))}


def _checked_grid(patches: Any) -> Grid:
    match patches:
        case [int(rows), int(columns)] if min(rows, columns) > 0:
            return Grid(rows, columns)
    raise InputError("image_patches", given=repr(patches)[:60])


def _listed(lengths: set[int]) -> str:
    return ", ".join(map(str, sorted(lengths)[:12])) or "0"
