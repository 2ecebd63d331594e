"""The tables that attention by hand starts from, and what a person can do to them. Tokens are in rows here."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.errors import InputError
from transformer.labs import table as tables
from transformer.labs.attention_by_hand import Projections, attend
from transformer.labs.table import Table
from transformer.trace.trace import Trace

FEWEST_TOKENS, MOST_TOKENS = 2, 6
MOST_FEATURES = 8
LONGEST_NAME = 12

# The least and the most of each size. "joined" is both heads' features, end to end.
RANGES = {
    "tokens": (FEWEST_TOKENS, MOST_TOKENS),
    "d_model": (1, MOST_FEATURES),
    "d_k": (1, MOST_FEATURES),
    "joined": (1, 2 * MOST_FEATURES),
}


class Slot(NamedTuple):
    """What one table is."""

    symbol: str
    rows: str  # a key of RANGES
    columns: str
    role: str  # the step that it is, or else the step that it makes
    head: int | None = None

    @property
    def of_tokens(self) -> bool:
        return self.rows == "tokens"

    @property
    def heads_needed(self) -> int:
        return 2 if self.head == 1 or self.role == "output" else 1


def _for_each_head(prefix: str, symbol: str, rows: str) -> dict[str, Slot]:
    return {
        f"{prefix}{role}{head or ''}": Slot(symbol + role.upper(), rows, "d_k", role, head)
        for head in (0, 1)
        for role in "qkv"
    }


_MIXING = {"wo": Slot("W_O", "joined", "d_model", "output")}

# The two places to start from. Each size is set by the first table that has it.
SLOTS = {
    "x": {"x": Slot("X", "tokens", "d_model", "input"), **_for_each_head("w", "W_", "d_model"), **_MIXING},
    "qkv": {**_for_each_head("", "", "tokens"), **_MIXING},
}


def numbered(symbol: str, head: int | None, heads: int) -> str:
    """With two heads, Q becomes Q_0 and Q_1, and W_Q becomes W_Q0 and W_Q1."""
    return symbol if head is None or heads == 1 else f"{symbol}{'_' * ('_' not in symbol)}{head}"


@dataclass
class Desk:
    start: str  # a key of SLOTS
    texts: dict[str, Table]
    names: list[str]  # of the tokens; any beyond the last row are kept for when it grows again
    heads: int = 1
    in_columns: bool = False  # the person sees, and is told about, the transpose of every table

    @property
    def slots(self) -> dict[str, Slot]:
        """Those in use."""
        return {name: slot for name, slot in SLOTS[self.start].items() if slot.heads_needed <= self.heads}

    @property
    def sizes(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for name, slot in SLOTS[self.start].items():
            if name in self.texts:
                found = dict(zip((slot.rows, slot.columns), tables.shape(self.texts[name]), strict=True)) | found
        return {"d_model": found["d_k"]} | found | {"joined": 2 * found["d_k"]}

    @property
    def typed_names(self) -> list[str]:
        return [*self.names, *[""] * MOST_TOKENS][: self.sizes["tokens"]]

    @property
    def labels(self) -> list[str]:
        """A token without a name goes by its position."""
        return [name.strip()[:LONGEST_NAME] or str(position) for position, name in enumerate(self.typed_names)]

    def symbol(self, name: str) -> str:
        return numbered(self.slots[name].symbol, self.slots[name].head, self.heads)

    def as_seen(self, row: int, column: int) -> tuple[int, int]:
        """Also the way back."""
        return (column, row) if self.in_columns else (row, column)

    def turned(self, table: Table) -> Table:
        return tables.transposed(table) if self.in_columns else table

    def fitting_shape(self, slot: Slot) -> tuple[int, int]:
        return self.sizes[slot.rows], self.sizes[slot.columns]

    def rename(self, position: int, name: str) -> None:
        self.names = [*self.names, *[""] * (position + 1 - len(self.names))]
        self.names[position] = name

    def edit(self, name: str, row: int, column: int, text: str) -> None:
        self.texts[name] = tables.overlaid(self.texts[name], [[text]], row, column)

    def paste(self, name: str, row: int, column: int, block: str) -> None:
        """At the first cell a block becomes the table, unless it is a single token. No other table changes."""
        slot = self.slots[name]
        limits = {"fewest": FEWEST_TOKENS, "tokens": MOST_TOKENS, "features": MOST_FEATURES}
        misfit = InputError("matrix_size", table=self.symbol(name), **limits)
        try:
            pasted = tables.read_named_block(block)
            if not (cells := self.turned(pasted.cells)):
                return
            is_whole = (row, column) == (0, 0) and len(cells) >= RANGES[slot.rows][0]
            table = cells if is_whole else tables.overlaid(self.texts[name], cells, row, column)
        except InputError as error:
            raise (misfit if error.cause == "table_too_large" else error) from None
        if len(table) > RANGES[slot.rows][1] or len(table[0]) > RANGES[slot.columns][1]:
            raise misfit
        self.texts[name] = table
        if slot.of_tokens:
            for position, token in enumerate(pasted.column_names if self.in_columns else pasted.row_names, row):
                self.rename(position, token)

    def resize(self, **changed: int) -> None:
        """Cuts each table, or fills it with zeros, to fit these sizes and the others as they are."""
        sizes = self.sizes | changed
        sizes["joined"] = 2 * sizes["d_k"]
        for name, slot in SLOTS[self.start].items():
            if name in self.texts:
                self.texts[name] = tables.resized(self.texts[name], sizes[slot.rows], sizes[slot.columns])

    def misfits(self) -> list[InputError]:
        leading = ("x", "wq") if self.start == "x" else ("q",)
        found = []
        for name, slot in self.slots.items():
            rows, columns = self.as_seen(*tables.shape(self.texts[name]))
            right_rows, right_columns = self.as_seen(*self.fitting_shape(slot))
            if (rows, columns) != (right_rows, right_columns):
                others = ", ".join(self.symbol(each) for each in leading if each != name)
                shapes = {"rows": rows, "columns": columns, "right_rows": right_rows, "right_columns": right_columns}
                found.append(InputError("matrix_misfit", table=self.symbol(name), others=others, **shapes))
        return found

    def unreadable(self, name: str) -> dict[tuple[int, int], InputError]:
        def cell_name(row: int, column: int) -> str:
            token = self.labels[row] if self.slots[name].of_tokens and row < len(self.labels) else row
            entries = (column, token) if self.in_columns else (token, column)
            return f"{self.symbol(name)}[{entries[0]}, {entries[1]}]"

        return tables.problems(self.texts[name], cell_name)

    def problems(self) -> list[InputError]:
        """All that keeps it from running."""
        long_names = [
            InputError("long_token_name", text=name[:LONGEST_NAME], count=len(name), limit=LONGEST_NAME)
            for name in map(str.strip, self.typed_names)
            if len(name) > LONGEST_NAME
        ]
        return [*self.misfits(), *(each for name in self.slots for each in self.unreadable(name).values()), *long_names]

    def run(self, scaled: bool = True, causal: bool = False) -> Trace:
        """Q, K and V that are given stand in for W_Q, W_K and W_V, with the identity matrix as X."""
        x = self._side_by_side("input") if self.start == "x" else torch.eye(len(self.labels), dtype=torch.float64)
        w_o = self._side_by_side("output") if self.heads == 2 else None
        w_q, w_k, w_v = map(self._side_by_side, "qkv")
        return attend(self.labels, x, Projections(w_q, w_k, w_v, w_o), self.heads, scaled, causal)

    def _side_by_side(self, role: str) -> Tensor:
        parts = [tables.numbers(self.texts[name]) for name, slot in self.slots.items() if slot.role == role]
        return torch.cat([torch.tensor(part, dtype=torch.float64) for part in parts], dim=1)
