"""The tables, matrices and arithmetic of attention by hand, for `browser/by_hand.js`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from transformer.analysis.attention import step
from transformer.topics.by_hand.inputs import LONGEST_NAME, AttentionInputs, numbered
from transformer.topics.by_hand.protocol import HeadBand, HeadLines, TypedTable
from transformer.trace.arithmetic import Formula, Index, apply
from transformer.trace.operations.attention import LARGEST_PLAIN_EXPONENT
from transformer.trace.trace import Trace
from transformer.ui import naming
from transformer.ui.context import PageContext
from transformer.ui.digits import Piece, Writer, isolated
from transformer.ui.matrix_slices import MatrixSlices
from transformer.ui.operations import VIEWS
from transformer.ui.panel import Axis, Panel
from transformer.ui.protocol import TokenName, WrittenLine, WrittenNumber
from transformer.ui.scene import cell_name, lesson_text

# How each step is made: with tokens in rows, and in columns. "before" is the step before it.
FORMULAS = {
    "q": ("X {w_q}", "{w_q} X"),
    "k": ("X {w_k}", "{w_k} X"),
    "v": ("X {w_v}", "{w_v} X"),
    "scores": ("{q} {k}ᵀ", "{k}ᵀ {q}"),
    "scaled": ("{before} / √{d_k}",) * 2,
    "masked": ("mask({before})",) * 2,
    "weights": ("softmax({before})",) * 2,
    "heads": ("{weights} {v}", "{v} {weights}"),
    "concat": ("concat(O_0, O_1)",) * 2,
    "output": ("C W_O", "W_O C"),
}
PROJECTED = ("q", "k", "v")
JOINED = ("concat", "output")


class Pick(NamedTuple):
    role: str
    cell: Index


def shown_roles(inputs: AttentionInputs, scaled: bool, causal: bool) -> list[str]:
    """Typed tables are not worked out, and a step that changes nothing is left out."""
    wanted = dict.fromkeys(PROJECTED, inputs.start == "x") | dict.fromkeys(JOINED, inputs.heads == 2)
    wanted |= {"scaled": scaled, "masked": causal}
    return [role for role in FORMULAS if wanted.get(role, True)]


def typed_tables(context: PageContext, inputs: AttentionInputs) -> dict[str, TypedTable]:
    """See `browser/table.js`. Tokens are named on the first table that has them."""
    named_on = ["x"] if inputs.start == "x" else ["q"] if inputs.is_self_attention else ["q", "k"]
    found: dict[str, TypedTable] = {}
    for name, slot in inputs.slots.items():
        texts = inputs.texts[name]
        tokens = naming.distinct(inputs.labels(slot.rows)) if slot.of_tokens else []
        rows: list[str | TokenName] = [tokens[at] if at < len(tokens) else str(at) for at in range(len(texts))]
        if name in named_on:
            rows = [TokenName(each, len(each.strip()) > LONGEST_NAME) for each in inputs.typed_names(slot.rows)]
        labels: list[Sequence[str | TokenName]] = [rows, [str(at) for at in range(len(texts[0]))]]
        found[name] = TypedTable(
            title=inputs.symbol(name),
            caption=context.say(f"by_hand.{slot.role}_caption" if slot.of_tokens else "by_hand.matrix_caption"),
            role=slot.role if slot.role in PROJECTED else "",
            band=2 if slot.role == "output" else slot.head or 0,
            texts=inputs.turned(texts),
            labels=labels[::-1] if inputs.in_columns else labels,
            wrong=[inputs.as_seen(*cell) for cell in inputs.unreadable(name)],
        )
    return found


@dataclass
class Steps:
    """One pass, as it is shown."""

    context: PageContext
    inputs: AttentionInputs
    trace: Trace
    roles: list[str]
    pick: Pick

    def bands(self) -> list[HeadBand]:
        """A band of two rows for each head, and one more where two are joined."""
        bands = [self.head_band(head) for head in range(self.inputs.heads)]
        if self.inputs.heads == 2:
            bands.append(HeadBand([self.panel(role, None).payload() for role in JOINED]))
        return bands

    def explanation(self) -> str:
        text = lesson_text(f"by_hand.{self.pick.role}_text", self.context.language, self.inputs.in_columns)
        scores = self.trace[step("masked")]
        if self.pick.role == "weights" and abs(scores[self.pick.cell[:-1]].max()) > LARGEST_PLAIN_EXPONENT:
            text += self.context.say("by_hand.shifted")
        return text

    def head_band(self, head: int) -> HeadBand:
        panels = [self.panel(role, head).payload() for role in self.roles if role not in JOINED]
        beside_tables = len(PROJECTED) if self.inputs.start == "x" else 1
        weights = self.trace[step("weights")][0, head].tolist()
        queries, tokens = (naming.distinct(self.inputs.labels(size)) for size in ("queries", "tokens"))
        query = self.pick.cell[-2]
        most = max(weights[query])
        keys = [token for token, weight in zip(tokens, weights[query], strict=True) if math.isclose(weight, most)]
        finding = self.context.say(
            "by_hand.favourite" if len(keys) == 1 else "by_hand.favourites",
            query=isolated(queries[query]),
            keys=self.context.say("by_hand.between_names").join(map(isolated, keys)),
            weight=most,
        )
        return HeadBand(
            panels[:beside_tables], panels[beside_tables:], HeadLines(queries, tokens, weights, query, finding)
        )

    def symbol(self, role: str, head: int | None) -> str:
        return numbered(naming.symbol(self.trace.address(step(role))), head, self.inputs.heads)

    def standing_for(self, name: str) -> str:
        """With no mask, the softmax reads a copy of the step before it."""
        is_copy = name == step("masked") and "masked" not in self.roles
        return step(self.roles[self.roles.index("weights") - 1]) if is_copy else name

    def slices(self, role: str, cell: Index) -> MatrixSlices:
        return MatrixSlices(self.trace, self.context.model.vocabulary, step(role), cell, self.context.language)

    @cached_property
    def operands(self) -> dict[tuple[str, Index], Panel]:
        """What the picked step read, by name and by batch and head. Their axes light up with the picked cell."""
        operation = self.trace.step(step(self.pick.role)).operation
        read = VIEWS[operation.kind](operation, self.slices(*self.pick)).operands
        return {(self.standing_for(each.name), each.index[:-2]): each for each in read if isinstance(each, Panel)}

    def panel(self, role: str, head: int | None) -> Panel:
        batch_and_head = (0,) if head is None else (0, head)
        is_picked = (role, batch_and_head) == (self.pick.role, self.pick.cell[:-2])
        panel = self.slices(role, self.pick.cell if is_picked else (*batch_and_head, 0, 0)).result()
        if not is_picked:
            operand = self.operands.get((panel.name, batch_and_head))
            linked = {axis.dimension: axis for axis in (operand.rows, operand.columns)} if operand else {}
            rows, columns = (linked.get(axis.dimension) or _unlinked(axis) for axis in (panel.rows, panel.columns))
            panel = replace(panel, rows=rows, columns=columns, result=False)

        symbols = {each: self.symbol(each, head) for each in (*PROJECTED, "weights")}
        symbols |= {f"w_{each}": numbered(f"W_{each.upper()}", head, self.inputs.heads) for each in PROJECTED}
        before = self.symbol(self.roles[self.roles.index(role) - 1], head)
        formula = FORMULAS[role][self.inputs.in_columns].format(before=before, d_k=self.inputs.sizes["d_k"], **symbols)
        title, caption = f"{self.symbol(role, head)} = {formula}", self.context.say(f"by_hand.{role}_caption")
        panel = replace(panel, title=title, caption=caption, limit=1 if role == "weights" else None)
        return panel.transposed() if self.inputs.in_columns else panel

    def arithmetic(self) -> list[WrittenLine]:
        role, cell = self.pick
        head, columns = None if role in JOINED else cell[1], self.inputs.in_columns
        panel = self.panel(role, head)
        worked = {
            cell_name(replace(panel, title=self.symbol(role, head))): self.trace.explain(step(role), cell).expression
        }
        if role == "masked":  # nothing here is padding, so only the causal mask is told of
            ((subject, kept),) = worked.items()
            assert isinstance(kept, Formula)
            allowed = self.trace.explain(step("causal_mask"), (0, *cell[-2:])).expression
            mask = cell_name(replace(panel, title=self.symbol("causal_mask", None)))
            worked = {mask: allowed, subject: apply("keep_if", *kept.arguments[:2])}
        writer = Writer(self.trace, self.context.language, whole=True, columns=columns, swap_factors=columns)
        lines = [writer.line(subject, expression) for subject, expression in worked.items()]
        return [
            WrittenLine(line.subject, list(map(self.leading, line.pieces)), line.value, long=False) for line in lines
        ]

    def leading(self, piece: Piece) -> Piece:
        """An operand leads to where it is shown: a step's cell, or a typed one."""
        if isinstance(piece, str):
            return piece
        name, index = self.standing_for(piece.name), piece.index
        if name in map(step, self.roles):
            return WrittenNumber(piece.text, name, index, piece.role, piece.token)
        if name in self.trace:
            role, head, cell = self.trace.address(name).role, index[1], index[-2:]
        else:  # a parameter, stored transposed, with one head's features after the other's
            role = self.trace.address(self.trace.readers[name][0]).role
            width = self.inputs.sizes["d_v" if role == "v" else "d_k"]
            head, feature = (0, index[0]) if role == "output" else divmod(index[0], width)
            cell = (index[1], feature)
        for table, slot in self.inputs.slots.items():
            if slot.role == role and slot.head in (None, head):
                return WrittenNumber(piece.text, table, self.inputs.as_seen(*cell), piece.role, piece.token)
        return piece.text


def _unlinked(axis: Axis) -> Axis:
    return replace(axis, link="")
