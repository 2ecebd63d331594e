"""The tables that attention by hand starts from, and what a person can do to them. Tokens are in rows here."""

from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.analysis import pasting
from transformer.analysis import table as tables
from transformer.analysis.attention import Projections, Queries, attend
from transformer.analysis.table import Table
from transformer.errors import InputError
from transformer.trace.trace import Trace

FEWEST_TOKENS, MOST_TOKENS = 2, 6
MOST_FEATURES = 8
LONGEST_NAME = 12
USUAL_D_K = 2

# The least and the most of each size. "tokens" give the keys and values. "joined" is both heads' outputs, end to end.
RANGES = {
    "tokens": (FEWEST_TOKENS, MOST_TOKENS),
    "queries": (1, MOST_TOKENS),
    "d_model": (1, MOST_FEATURES),
    "d_k": (1, MOST_FEATURES),
    "d_v": (1, MOST_FEATURES),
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
        return self.rows in ("tokens", "queries")

    @property
    def heads_needed(self) -> int:
        return 2 if self.head == 1 or self.role == "output" else 1


def _for_each_head(prefix: str, symbol: str, rows: tuple[str, str, str]) -> dict[str, Slot]:
    return {
        f"{prefix}{role}{head or ''}": Slot(symbol + role.upper(), own_rows, columns, role, head)
        for head in (0, 1)
        for role, own_rows, columns in zip("qkv", rows, ("d_k", "d_k", "d_v"), strict=True)
    }


_MIXING = {"wo": Slot("W_O", "joined", "d_model", "output")}

# The two places to start from. Each size is set by the first table that has it.
SLOTS = {
    "x": {"x": Slot("X", "tokens", "d_model", "input"), **_for_each_head("w", "W_", ("d_model",) * 3), **_MIXING},
    "qkv": {**_for_each_head("", "", ("queries", "tokens", "tokens")), **_MIXING},
}


def numbered(symbol: str, head: int | None, heads: int) -> str:
    """With two heads, Q becomes Q_0 and Q_1, and W_Q becomes W_Q0 and W_Q1."""
    return symbol if head is None or heads == 1 else f"{symbol}{'_' * ('_' not in symbol)}{head}"


@dataclass
class AttentionInputs:
    start: str  # a key of SLOTS
    texts: dict[str, Table]
    names: list[str]  # of the tokens; any beyond the last row are kept for when it grows again
    heads: int = 1
    in_columns: bool = False  # the person sees, and is told about, the transpose of every table
    query_names: list[str] = field(default_factory=list)  # for when there are more or fewer queries than tokens

    @property
    def slots(self) -> dict[str, Slot]:
        """Those in use."""
        return {name: slot for name, slot in SLOTS[self.start].items() if slot.heads_needed <= self.heads}

    @property
    def sizes(self) -> dict[str, int]:
        """While tables are missing, a size that none sets yet follows the one that it usually equals."""
        found: dict[str, int] = {}
        for name, slot in SLOTS[self.start].items():
            if name in self.texts:
                found = dict(zip((slot.rows, slot.columns), tables.shape(self.texts[name]), strict=True)) | found
        found.setdefault("tokens", max(found.get("queries", 0), FEWEST_TOKENS))
        found.setdefault("queries", found["tokens"])
        found.setdefault("d_v", found.setdefault("d_k", USUAL_D_K))
        found.setdefault("d_model", found["d_v"])
        return found | {"joined": 2 * found["d_v"]}

    @property
    def is_self_attention(self) -> bool:
        """With a query for each key, both go by the same names."""
        return self.sizes["queries"] == self.sizes["tokens"]

    def _names(self, size: str) -> list[str]:
        return self.names if size == "tokens" or self.is_self_attention else self.query_names

    def typed_names(self, size: str = "tokens") -> list[str]:
        """Of the "tokens", or of the "queries"."""
        return [*self._names(size), *[""] * MOST_TOKENS][: self.sizes[size]]

    def labels(self, size: str = "tokens") -> list[str]:
        """A token without a name goes by its position."""
        return [name.strip()[:LONGEST_NAME] or str(position) for position, name in enumerate(self.typed_names(size))]

    def symbol(self, name: str) -> str:
        return numbered(self.slots[name].symbol, self.slots[name].head, self.heads)

    def as_seen(self, row: int, column: int) -> tuple[int, int]:
        """Also the way back."""
        return (column, row) if self.in_columns else (row, column)

    def turned(self, table: Table) -> Table:
        return tables.transposed(table) if self.in_columns else table

    def fitting_shape(self, slot: Slot) -> tuple[int, int]:
        return self.sizes[slot.rows], self.sizes[slot.columns]

    def rename(self, size: str, position: int, name: str) -> None:
        names = self._names(size)
        names += [""] * (position + 1 - len(names))
        names[position] = name

    def edit(self, name: str, row: int, column: int, text: str) -> None:
        self.texts[name] = tables.overlaid(self.texts[name], [[text]], row, column)

    def paste(self, name: str, row: int, column: int, block: str) -> None:
        """At the first cell a block becomes the table, unless it has too few tokens. No other table changes."""
        slot = self.slots[name]
        limits = {"fewest": FEWEST_TOKENS, "tokens": MOST_TOKENS, "features": MOST_FEATURES}
        misfit = InputError("matrix_size", table=self.symbol(name), **limits)
        try:
            pasted = pasting.read_sheet(block)
            if not (cells := self.turned(pasted.cells)):
                return
            is_whole = pasting.replaces_table(cells, row, column) and len(cells) >= RANGES[slot.rows][0]
            table = cells if is_whole else tables.overlaid(self.texts[name], cells, row, column)
        except InputError as error:
            raise (misfit if error.cause == "table_too_large" else error) from None
        if len(table) > RANGES[slot.rows][1] or len(table[0]) > RANGES[slot.columns][1]:
            raise misfit
        was_self_attention, self.texts[name] = self.is_self_attention, table
        if name == "k" and self.is_self_attention and not was_self_attention:  # Q was pasted first, with its names
            self.names, self.query_names = self.query_names + self.names[len(self.query_names) :], []
        if slot.of_tokens:
            for position, token in enumerate(pasted.column_names if self.in_columns else pasted.row_names, row):
                self.rename(slot.rows, position, token)

    def resize(self, size: str, count: int) -> None:
        """Cuts the tables in sight along this one size, or adds zeros. In self-attention, queries follow tokens."""
        changed = {size: count}
        if size == "tokens" and self.is_self_attention:
            changed["queries"] = count
        if size == "d_v":
            changed["joined"] = 2 * count
        self._reshape(changed)

    def fill(self) -> None:
        """Makes the tables fit by adding zeros, so that no number is lost."""
        largest: dict[str, int] = {}
        for name, slot in self.slots.items():
            for size, count in zip((slot.rows, slot.columns), tables.shape(self.texts[name]), strict=True):
                largest[size] = max(largest.get(size, 0), count)
        largest["d_v"] = max(largest["d_v"], (largest.get("joined", 0) + 1) // 2)
        self._reshape(largest | {"joined": 2 * largest["d_v"]})

    def _reshape(self, sizes: dict[str, int]) -> None:
        for name, slot in self.slots.items():
            rows, columns = tables.shape(table := self.texts[name])
            self.texts[name] = tables.resized(table, sizes.get(slot.rows, rows), sizes.get(slot.columns, columns))

    def misfits(self) -> list[InputError]:
        setters: dict[str, str] = {}  # size → the table that sets it
        found = []
        for name, slot in self.slots.items():
            shape, fitting = tables.shape(self.texts[name]), self.fitting_shape(slot)
            sizes = ["d_v" if size == "joined" else size for size in (slot.rows, slot.columns)]
            setters = dict.fromkeys(sizes, self.symbol(name)) | setters
            if shape != fitting:
                others = {setters[size] for size, own, right in zip(sizes, shape, fitting, strict=True) if own != right}
                (rows, columns), (right_rows, right_columns) = self.as_seen(*shape), self.as_seen(*fitting)
                shapes = {"rows": rows, "columns": columns, "right_rows": right_rows, "right_columns": right_columns}
                found.append(
                    InputError("matrix_misfit", table=self.symbol(name), others=", ".join(sorted(others)), **shapes)
                )
        return found

    def unreadable(self, name: str) -> dict[tuple[int, int], InputError]:
        labels = self.labels(self.slots[name].rows) if self.slots[name].of_tokens else []

        def cell_name(row: int, column: int) -> str:
            token = labels[row] if row < len(labels) else row
            entries = (column, token) if self.in_columns else (token, column)
            return f"{self.symbol(name)}[{entries[0]}, {entries[1]}]"

        return tables.problems(self.texts[name], cell_name)

    def problems(self) -> list[InputError]:
        """All that keeps it from running."""
        long_names = [
            InputError("long_token_name", text=name[:LONGEST_NAME], count=len(name), limit=LONGEST_NAME)
            for name in dict.fromkeys(map(str.strip, self.typed_names() + self.typed_names("queries")))
            if len(name) > LONGEST_NAME
        ]
        return [*self.misfits(), *(each for name in self.slots for each in self.unreadable(name).values()), *long_names]

    def run(self, scaled: bool = True, causal: bool = False) -> Trace:
        """Q, K and V that are given stand in for W_Q, W_K and W_V, with the identity matrix as X."""
        x, queries = self._side_by_side("input") if self.start == "x" else self._identity("tokens"), None
        if not self.is_self_attention:
            queries = Queries(self.labels("queries"), self._identity("queries"))
        w_o = self._side_by_side("output") if self.heads == 2 else None
        w_q, w_k, w_v = map(self._side_by_side, "qkv")
        return attend(self.labels(), x, Projections(w_q, w_k, w_v, w_o), self.heads, scaled, causal, queries=queries)

    def _identity(self, size: str) -> Tensor:
        return torch.eye(self.sizes[size], dtype=torch.float64)

    def _side_by_side(self, role: str) -> Tensor:
        parts = [tables.numbers(self.texts[name]) for name, slot in self.slots.items() if slot.role == role]
        return torch.cat([torch.tensor(part, dtype=torch.float64) for part in parts], dim=1)
