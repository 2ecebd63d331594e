"""One screen of the walkthrough, with all that a click inside it can bring up."""

from collections.abc import Iterator
from copy import copy, deepcopy
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

from transformer.catalogue import phrase
from transformer.export.offline_tour.arithmetic import QuickWriter, expressions, packed_line
from transformer.export.offline_tour.protocol import SavedCell, SavedReading, SavedScreen
from transformer.text.vocabulary import Vocabulary
from transformer.topics.walkthrough.protocol import PickFinding, Walkthrough
from transformer.topics.walkthrough.reading import step_reading
from transformer.topics.walkthrough.screen import screen
from transformer.topics.walkthrough.walk import Walk
from transformer.trace.arithmetic import Index
from transformer.trace.operations import Softmax
from transformer.trace.operations.base import TOKEN_VECTORS
from transformer.ui.digits import number
from transformer.ui.matrix_slices import MatrixSlices
from transformer.ui.naming import NEXT_WORD
from transformer.ui.operations import VIEWS
from transformer.ui.protocol import Action, PackedPanel, PickCell
from transformer.ui.scene import cell_name, step_scene

# Digits need a cell 12 px high and 26 px wide (browser/cells.js). A matrix gets at most 420 px of height, and
# features at most 560 px of width (walkthrough.js, panels.js). Tokens always get room, or else they scroll.
MOST_FEATURES_WITH_DIGITS = 420 // 12

# Work is counted in operands read. These are what else takes time, in the same unit.
WORK_OF_A_LINE = 40
WORK_OF_A_SCREEN = 3000

NOTATIONS = (False, True)  # whether tokens are in columns

# What to try at the stops whose usual suggestion needs the app.
OTHER_ATTEMPTS = {
    f"tour.{stop}": f"offline_tour.try_{stop}"
    for stop in ("tokens", "feed_forward_output", "decoder_tokens", "next_word")
}


class Spot(NamedTuple):
    """What tells one screen from another. None where it makes no difference."""

    step: str
    layer: int | None
    head: int | None
    written: int | None


def spot_of(walk: Walk) -> Spot:
    place = walk.place
    if place.step == NEXT_WORD:
        return Spot(place.step, walk.layer, place.focus["head"], place.written)
    return Spot(place.step, walk.address.layer, walk.cell[1] if "head" in walk.trace.axes(place.step) else None, None)


def after(walk: Walk, *actions: Action) -> Walk:
    """Where these actions lead. The walk itself stays where it is."""
    moved = copy(walk)
    moved.place = deepcopy(walk.place)
    for action in actions:
        moved.act(action)
    moved.place.trail.clear()
    return moved


def can_show_digits(panel: PackedPanel) -> bool:
    """On a screen of any size, in either notation."""
    axes = (panel.rows, panel.columns)
    return all(axis.labels or len(axis.indices) <= MOST_FEATURES_WITH_DIGITS for axis in axes)


class StoredScreen:
    def __init__(self, walk: Walk, vocabulary: Vocabulary, language: str) -> None:
        self.walk, self.vocabulary, self.language = walk, vocabulary, language
        self.trace, self.step = walk.trace, walk.place.step
        self.is_a_step = self.step != NEXT_WORD
        self.notations = [self.drawn(columns) for columns in NOTATIONS]
        self.panels = [each for each in self.notations[0].scene.panels if not isinstance(each, str)]
        self.with_every_cell = self.is_a_step and can_show_digits(self.panels[-1])  # or only the one it opens on
        self.with_findings = False

    def drawn(self, columns: bool) -> Walkthrough:
        walk = after(self.walk)
        walk.place.columns = columns
        data = screen(walk, self.vocabulary, self.language)
        data.experiment = None
        if (stop := walk.stops().get(self.step)) in OTHER_ATTEMPTS:
            data.attempt = phrase(OTHER_ATTEMPTS[stop], self.language)
        if self.likeliest:
            data.scene.panels = step_scene(self.slices, columns, whole=False).panels
        return data

    def sheet_at(self, cell: Index) -> MatrixSlices:
        return MatrixSlices(self.trace, self.vocabulary, self.step, cell, self.language)

    @cached_property
    def likeliest(self) -> list[list[int]]:
        """Of a step over the vocabulary: the words that are shown when each row is selected."""
        if not self.is_a_step or "vocabulary" not in self.trace.axes(self.step):
            return []
        best = self.trace[self.step][0].argmax(dim=-1).tolist()
        return [self.sheet_at((0, row, word)).words for row, word in enumerate(best)]

    @cached_property
    def slices(self) -> MatrixSlices:
        """It has the words of every row, from which the browser picks those of the selected one."""
        slices = self.sheet_at(self.walk.cell)
        if self.likeliest:
            slices.words = sorted({self.walk.cell[-1], *self.trace.transcript.following.ids}.union(*self.likeliest))
        return slices

    @cached_property
    def cells(self) -> list[Index]:
        """Those of the result, as far as it is drawn."""
        entries = [[entry] for entry in self.walk.cell]
        for axis in (self.panels[-1].rows, self.panels[-1].columns):
            if axis.dimension is not None:
                entries[axis.dimension] = axis.indices
        return list(product(*entries))

    @cached_property
    def rows(self) -> list[Index]:
        """One cell for each token, if the screen says something about the selected token."""
        if not self.notations[0].scene.reading:
            return []
        return list({cell[-2]: cell for cell in self.cells}.values())

    def behind_digits(self) -> Iterator[Walk]:
        """Where a click leads, on each matrix that can show digits."""
        return self.following([each.selects or each.name for each in self.panels])

    def behind_operands(self) -> Iterator[Walk]:
        return self.following([each.name for each in self.panels])

    def following(self, names: list[str]) -> Iterator[Walk]:
        for name, panel in zip(names, self.panels, strict=True):
            if name in self.trace and can_show_digits(panel):
                yield after(self.walk, PickCell(name, panel.index))

    @cached_property
    def work_of_cells(self) -> int:
        if not self.is_a_step:
            return 0
        if isinstance(self.trace.step(self.step).operation, Softmax):
            return self.trace[self.step].shape[-2:].numel() + WORK_OF_A_LINE * len(self.cells)
        return (len(self.trace.explain(self.step, self.walk.cell).operands) + WORK_OF_A_LINE) * len(self.cells)

    @property
    def work_of_findings(self) -> int:
        """Each is a cosine of two rows or, on the decoder's way up, a softmax over the vocabulary."""
        if not (reading := self.notations[0].scene.reading):
            return 0
        may_guess = self.walk.address.stack == "decoder" and self.trace.axes(self.step) == TOKEN_VECTORS
        operands = 6 * self.trace[self.step].shape[-1] + may_guess * self.walk.config.vocab_size
        return operands * len(self.rows) * len(reading.entries)

    @property
    def work(self) -> int:
        return WORK_OF_A_SCREEN + self.with_every_cell * self.work_of_cells

    def saved(self) -> SavedScreen:
        return SavedScreen(
            **spot_of(self.walk)._asdict(),
            attention=self.walk.attention_kind(self.walk.address),
            notations=self.notations,
            opens_on=self.walk.cell,
            likeliest=self.likeliest,
            cells=dict(self.arithmetic()) if self.is_a_step else {},
            readings={cell[-2]: reading for cell in self.rows if (reading := self.reading(cell))},
        )

    def arithmetic(self) -> Iterator[tuple[str, SavedCell]]:
        """Each cell's line in both notations, and its note if the step was edited."""
        trace, result = self.trace, self.slices.result()
        step = trace.step(self.step)
        results = [result, result if result.scale == "plain" else result.transposed()]
        is_product = VIEWS[step.operation.kind](step.operation, self.slices).in_columns is not None
        writer = QuickWriter(trace, self.language)
        for cell, expression in expressions(trace, self.step, self.cells if self.with_every_cell else [self.walk.cell]):
            subjects = [cell_name(replace(each, index=cell)) for each in results]
            stored = SavedCell(writer.in_both_notations(subjects, expression, is_product))
            if step.edited:
                stored.note = phrase("steps.edited", self.language, value=number(trace[self.step][cell].item()))
            yield ",".join(map(str, cell)), stored

    def reading(self, cell: Index) -> SavedReading | None:
        slices = self.sheet_at(cell)
        reading, _ = step_reading(slices, None, whole=False)
        if reading is None:
            return None
        findings = {
            at: list(map(packed_line, step_reading(slices, at, whole=False)[1]))
            for at, entry in enumerate(reading.entries)
            if self.with_findings and isinstance(entry.action, PickFinding)
        }
        return SavedReading(reading, findings)
