"""Cuts the matrices that one step's view shows out of the tensors of a trace."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import torch
from torch import Tensor

from transformer.analysis.activations import most_active
from transformer.catalogue import phrase
from transformer.text.vocabulary import Vocabulary
from transformer.trace.address import Address
from transformer.trace.arithmetic import Index
from transformer.trace.trace import Trace
from transformer.ui import naming
from transformer.ui.panel import Axis, Panel
from transformer.ui.protocol import Scale

WINDOW = 128  # features shown at once; the window follows the selected cell
LIKELIEST = 8  # words shown from a large vocabulary
SMALL_VOCABULARY = 16
MOST_ACTIVE = 12  # features shown of a wide feed-forward layer's activation

_LETTERS = {
    "batch": "b", "head": "h", "token": "i", "query": "i", "key": "j", "feature": "f", "vocabulary": "f", "answer": "a",
    "row": "o", "column": "f",
}  # fmt: skip


def letters_of(axes: Sequence[str]) -> str:
    return "".join(_LETTERS.get(axis, "_") for axis in axes)


class MatrixSlices:
    """Axes are lettered as in einsum. Those that share a letter with the result follow its selected cell."""

    def __init__(self, trace: Trace, vocabulary: Vocabulary, name: str, cell: Index, language: str) -> None:
        self.trace, self.vocabulary, self.name, self.cell, self.language = trace, vocabulary, name, cell, language
        self.axes = trace.axes(name) if name in trace else ()
        self.letters = self.lettered()
        self.selected = dict(zip(self.letters, cell, strict=False))
        self.picked: dict[str, list[int]] = {}  # entries of the result's axes, to show instead of the usual window

    def lettered(self) -> str:
        return letters_of(self.axes)

    @cached_property
    def word_letter(self) -> str:
        """That of the axes which run over the vocabulary, and show only `words`."""
        return "f" if "vocabulary" in self.axes else ""

    def finished(self, panel: Panel) -> Panel:
        """Every panel passes through here last."""
        return panel

    def result(self) -> Panel:
        symbol = naming.symbol_in(self.trace, self.name)
        return self._panel(symbol, self.name, self.letters, self.letters[-2:], self.picked, {}, result=True)

    def operand(
        self,
        tensor: Tensor,
        letters: str | None = None,
        shown: str | None = None,
        symbol: str | None = None,
        pick: Mapping[str, list[int]] | None = None,
        fix: Mapping[str, int] | None = None,
    ) -> Panel:
        """`shown` are the letters of its rows and columns. `pick` replaces a shown axis's entries, `fix` another's."""
        name, letters = self.trace.name_of(tensor), letters or self.letters
        symbol = symbol or naming.symbol(self.trace.address(name), as_operand=True)
        return self._panel(symbol, name, letters, shown or letters[-2:], pick or {}, fix or {})

    def parameter(self) -> Panel:
        letters = "rc"[-len(self.cell) :]
        self.selected = dict(zip(letters, self.cell, strict=True))
        return self._panel(naming.symbol_in(self.trace, self.name), self.name, letters, letters, {}, {}, result=True)

    def window(self, letter: str, size: int) -> list[int]:
        if letter == self.word_letter:
            return self.words
        if letter in self.most_active:
            return self.most_active[letter]
        start = min(self.selected.get(letter, 0), size - 1) // WINDOW * WINDOW
        return list(range(start, min(start + WINDOW, size)))

    def features(self) -> list[int]:
        """The entries shown of the result's last axis."""
        return self.window("f", self.trace[self.name].shape[-1])

    @cached_property
    def words(self) -> list[int]:
        scores = self.trace[self.name][self.cell[:-1]]
        if len(scores) <= SMALL_VOCABULARY:
            return list(range(len(scores)))
        likeliest = scores.topk(LIKELIEST).indices.tolist()
        return likeliest if self.cell[-1] in likeliest else [*likeliest[:-1], self.cell[-1]]

    @cached_property
    def most_active(self) -> dict[str, list[int]]:
        """By letter. An activation leaves most features at 0, so its pictures show each token's largest instead."""
        address = self.trace.address(self.name) if self.name in self.trace else Address()
        letter = {"activation": "f", "output": "n"}.get(address.role)
        if not letter or address.sublayer != "feed_forward" or address.norm or address.gradient:
            return {}
        values = self.trace[address.beside("activation").name][0].nan_to_num()
        if values.shape[-1] <= WINDOW:
            return {}
        return {letter: most_active(values, MOST_ACTIVE, self.selected.get(letter))}

    def _panel(
        self,
        symbol: str,
        name: str,
        letters: str,
        shown: str,
        pick: Mapping[str, list[int]],
        fix: Mapping[str, int],
        result: bool = False,
    ) -> Panel:
        tensor = self.trace.tensor(name)
        chosen = self.selected | dict(fix)
        index = tuple(min(chosen.get(letter, 0), size - 1) for letter, size in zip(letters, tensor.shape, strict=True))
        axes = [self._axis(name, letters.index(letter), letter, pick.get(letter)) for letter in shown]
        rows, columns = [Axis("", [0], 1, [""]), *axes][-2:]

        def cut(tensor: Tensor) -> Tensor:
            where: list[Tensor | int] = list(index)
            for axis, shape in ((rows, (-1, 1)), (columns, (1, -1))):
                if axis.dimension is not None:
                    where[axis.dimension] = torch.tensor(axis.indices).view(shape)
            return tensor[tuple(where)]

        values, flags = cut(tensor), {}
        scale: Scale = "signed" if tensor.is_floating_point() else "mask" if tensor.dtype == torch.bool else "plain"
        address = self.trace.address(name) if name in self.trace else Address()
        role = "" if address.gradient else address.role
        if role in ("weights", "probabilities"):
            scale = "weights"
        if address.role == "weights":  # or their gradient
            hidden = cut(self.trace[address.forward.beside("masked").name]).isneginf()
            flags["masked"] = hidden & (cut(self.trace[address.forward.name]) == 0)
        caption = f"{name}  {'×'.join(map(str, tensor.shape))}"
        if name in self.trace and "head" in self.trace.axes(name):
            caption += f" · {phrase('browser.head_number', self.language, number=index[1])}"
        panel = Panel(
            symbol,
            values,
            rows,
            columns,
            scale,
            naming.colour(self.trace, name),
            caption,
            name,
            index,
            result,
            flags=flags,
            attention=role == "weights",
        )
        return self.finished(panel)

    def _axis(self, name: str, dimension: int, letter: str, picked: list[int] | None) -> Axis:
        size = self.trace.tensor(name).shape[dimension]
        kind = self.trace.axes(name)[dimension] if name in self.trace else "feature"
        labels = None
        if kind in naming.TOKEN_AXES:
            indices, labels = list(range(size)), naming.labels_along(self.trace, name, kind)[:size]
        elif letter == self.word_letter:
            kind, indices, labels = (
                "vocabulary",
                self.words,
                [self.vocabulary.outputs.label(word) for word in self.words],
            )
        else:
            indices = picked or self.window(letter, size)
            if letter in self.most_active:
                kind, labels = "most_active", list(map(str, indices))
        if kind in ("batch", "statistic"):
            return Axis("", [0], 1, [""], dimension)
        if letter in "rc":
            kind = "row" if letter == "r" else "column"
        keys = (
            None
            if picked is None or name == self.name
            else self.features()
            if letter == "f"
            else list(range(len(picked)))
        )
        return Axis(phrase(f"browser.{kind}", self.language), indices, size, labels, dimension, letter, keys)
