"""Cuts matrices out of a trace that went backward. It shows the right words, and scales small gradients."""

import math
from dataclasses import replace
from functools import cached_property

import torch
from torch import Tensor

from transformer.trace.address import gradient_of
from transformer.trace.operations import TokenLoss
from transformer.trace.trace import Trace
from transformer.ui import naming
from transformer.ui.matrix_slices import SMALL_VOCABULARY, MatrixSlices, letters_of
from transformer.ui.panel import Panel

RIGHT_WORDS = 8
RIVALS = 2  # the likeliest words at the selected position, beside the right ones


def scored(trace: Trace) -> TokenLoss:
    operation = trace.step("token_loss").operation
    assert isinstance(operation, TokenLoss)
    return operation


class BackwardSlices(MatrixSlices):
    """Beside the result, "v" is an operand's axis of words."""

    def lettered(self) -> str:
        has_word_rows = self.axes[0] in ("row", "column") and len(self.trace[self.name]) == self.vocabulary_size
        return "vf"[: len(self.axes)] if has_word_rows else super().lettered()

    @property
    def vocabulary_size(self) -> int:
        return self.trace["logits"].shape[-1]

    @cached_property
    def word_letter(self) -> str:
        return "f" if "vocabulary" in self.axes else "v"

    @cached_property
    def words(self) -> list[int]:
        if self.vocabulary_size <= SMALL_VOCABULARY:
            return list(range(self.vocabulary_size))
        answers, logits = scored(self.trace), self.trace["logits"][0]
        position = answers.positions[self.selected["a"]] if "a" in self.selected else self.selected.get("i", 0)
        first = max(position - answers.positions[0], 0) // RIGHT_WORDS * RIGHT_WORDS
        others = logits[min(position, len(logits) - 1)].topk(RIVALS).indices.tolist()
        if "v" in self.letters and self.vocabulary.classes is None:
            others = self.trace.source_ids[:RIGHT_WORDS]
        chosen = [self.selected[self.word_letter]] if self.word_letter in self.selected else []
        return list(dict.fromkeys([*answers.tokens[first : first + RIGHT_WORDS], *others, *chosen]))

    def own(self, tensor: Tensor, letters: str = "", transposed: bool = False, head: int | None = None) -> Panel:
        """A step under its own symbol, lettered by its own axes unless `letters` are given."""
        name = self.trace.name_of(tensor)
        axes = self.trace.axes(name)
        letters = letters or (f"bi{self.word_letter}" if axes[-1] == "vocabulary" else letters_of(axes))
        symbol = naming.symbol_in(self.trace, name) + "ᵀ" * transposed
        shown = letters[-2:][:: -1 if transposed else 1]
        return self.operand(tensor, letters, shown, symbol, fix={} if head is None else {"h": head})

    def gradient(self, tensor: Tensor) -> Tensor:
        return self.trace[gradient_of(self.trace.name_of(tensor))]

    def finished(self, panel: Panel) -> Panel:
        if panel.name not in self.trace:
            return panel
        if self.trace.address(panel.name).gradient:
            panel = replace(panel, power=_power(panel.values))
        if self.trace.axes(panel.name)[-1] != "vocabulary":
            return panel
        return replace(panel, flags={"marked": self.right_cells(panel)})

    def right_cells(self, panel: Panel) -> Tensor:
        """Of a panel of positions and words."""
        answers = scored(self.trace)
        right = dict(zip(answers.positions, answers.tokens, strict=True))
        turned = panel.rows.dimension == 2
        positions, words = (panel.columns, panel.rows) if turned else (panel.rows, panel.columns)
        cells = torch.tensor(
            [[right.get(position) == word for word in words.indices] for position in positions.indices]
        )
        return cells.T if turned else cells


def _power(values: Tensor) -> int:
    """The power of ten in which two decimals still show something."""
    largest = values.nan_to_num(0, 0, 0).abs().max().item()
    return math.floor(math.log10(largest)) if 0 < largest < 0.1 else 0
