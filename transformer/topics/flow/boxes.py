"""Fills the box of each part with the trace's own numbers. An opened box shows more of its steps."""

import math

from torch import Tensor

from transformer.analysis.activations import most_active
from transformer.topics.flow.parts_math import Part, colour_limit, operands, window
from transformer.topics.flow.place import Place, shown_head
from transformer.topics.flow.protocol import Box, BoxAttention, Guess, HeadWeights, Strips
from transformer.trace.address import Address
from transformer.ui import naming
from transformer.ui.context import PageContext
from transformer.ui.panel import packed

FEATURES, OF_A_HEAD, OF_A_WIDE_LAYER = 12, 8, 24  # shown of each vector
MOST_MAPS = 4
IN_SCALE, OF_AN_ACTIVATION_IN_SCALE = 0.98, 0.5  # the share of a step's values that its colours tell apart

NORMS = {"layer": "LayerNorm", "batch": "BatchNorm", "rms": "RMSNorm"}
ACTIVATIONS = {"relu": "ReLU", "gelu": "GELU", "gelu_tanh": "GELU", "silu": "SiLU", "tanh": "tanh"}

# By role: the steps that a box shows when it is closed, and those that opening it adds.
SHOWN = {
    "input": ("embedding positions segments input", ""),
    "attention": ("output", "q k v heads"),
    "feed_forward": ("activation output", "hidden content gated"),
    "residual": ("residual", ""),
    "norm": ("output", "mean variance mean_square normalized"),
    "memory": ("output", ""),
    "output": ("", "output logits probabilities"),
}


class Boxes:
    def __init__(self, context: PageContext, place: Place, guesses: list[Guess]) -> None:
        self.context, self.trace, self.place, self.guesses = context, context.trace, place, guesses

    def box(self, part: Part, steps: list[Address]) -> Box:
        is_open = part.name == self.place.opened
        attention = self.attention(steps, is_open) if part.kind == "attention" else None
        head = attention.head if attention else 0
        strips = [self.strips(part, steps, each, head) for each in self.shown_steps(part, steps, is_open)]
        if part.kind in ("input", "residual"):  # a sum and its terms share one scale
            limit = max((each.limit for each in strips), default=1)
            for at, each in enumerate(strips):
                each.limit, each.sign = limit, "" if at == 0 else "=" if each is strips[-1] else "+"
        title, note = self.title(part, steps, is_open), ""
        is_off = self.is_off(part, steps, head)
        if attention:
            note = self.context.say("browser.head_number", number=head)
        if is_off:
            note = self.context.say("flow.off", part=note).strip()
        return Box(part.name, part.kind, part.sublayer, title, note, is_off, strips, attention)

    def shown_steps(self, part: Part, steps: list[Address], is_open: bool) -> list[Address]:
        always, inside = SHOWN[part.kind]
        roles = f"{always} {inside * is_open}".split()
        shown = [each for each in steps if each.role in roles and not each.normed_role]
        if part.kind == "output":
            return [each for each in shown if not each.sublayer]
        if part.kind == "input" and len(shown) == 2:  # nothing is added to the embedding
            return shown[:1]
        if is_open and part.kind == "residual":
            return [*operands(self.trace, steps[0]), *shown]
        if is_open and part.kind == "norm":
            normalized = next(each for each in steps if each.role == "normalized")
            return [operands(self.trace, normalized)[0], *shown]
        if part.kind == "residual" and self.context.model.config.norm_placement == "post":
            return []  # the norm's strip follows at once
        return shown

    def strips(self, part: Part, steps: list[Address], address: Address, head: int) -> Strips:
        name, is_open = address.name, part.name == self.place.opened
        values, axes = self.trace[name][0], self.trace.axes(name)
        own_head = head * len(values) // self.context.model.config.heads if "head" in axes else None
        values = values if own_head is None else values[own_head]
        is_source = address.sublayer == "cross_attention" and "key" in axes
        lanes = self.place.lanes["encoder" if is_source else part.stack]
        is_shared = self.trace.step(name).operation.kind == "running"
        values = values if is_shared else values[lanes.start : lanes.stop]
        if "vocabulary" in axes:
            taken = [guess.tokens[guess.taken] for guess in self.guesses] or [0] * len(values)
            features, extent, values = [0], "", values[range(len(taken)), taken, None]
        else:
            taken, (features, extent) = None, self.features(part, steps, address, values)
            values = values[:, features]
        is_result = address.norm if part.kind == "norm" else address.role == "residual"
        is_operand = part.kind in ("norm", "residual") and not (address.sublayer == part.sublayer and is_result)
        limit = colour_limit(values, OF_AN_ACTIVATION_IN_SCALE if address.role == "activation" else IN_SCALE)
        return Strips(
            step=name,
            symbol=naming.symbol(address, as_operand=is_operand),
            caption=self.caption(part, address, is_operand) if is_open else "",
            role=naming.colour(self.trace, name),
            sign="",
            values=packed(values),
            rows="source" if is_source else "shared" if is_shared else "lanes",
            features=features,
            extent=extent if is_open else "",
            limit=limit * (1 + is_shared),  # a shared row fills its whole column, so it is paler
            head=own_head,
            own_features=taken,
        )

    def features(self, part: Part, steps: list[Address], address: Address, values: Tensor) -> tuple[list[int], str]:
        """Those shown of a step, and the words for them. The steps of a box show the same ones, where they can."""
        cell, total, say = self.place.cell, values.shape[1], self.context.say
        is_alike = cell and part.name == self.place.opened and self.trace[cell.step].shape[-1] == total
        picked = cell.at[-1] if cell and is_alike else None
        if part.kind == "feed_forward" and address.role != "output" and total > OF_A_WIDE_LAYER:
            lanes, widest = self.place.lanes[part.stack], steps[-2].name  # what the last linear layer reads
            chosen = most_active(self.trace[widest][0, lanes.start : lanes.stop].abs(), OF_A_WIDE_LAYER, picked)
            return chosen, say("flow.most_active", count=len(chosen), total=total)
        is_of_a_head = "head" in self.trace.axes(address.name)
        shown = window(total, OF_A_HEAD if is_of_a_head else FEATURES, picked or 0)
        return list(shown), say("flow.features", first=shown[0], last=shown[-1], total=total) if total > 1 else ""

    def caption(self, part: Part, address: Address, is_operand: bool) -> str:
        config, own = self.context.model.config, naming.part(address)
        if own == "activation":
            return ACTIVATIONS[config.activation]
        if is_operand:
            own = "change" if own in ("attention_output", "feed_forward_output") else "before"
        return self.context.say(f"flow.strip_{own}")

    def attention(self, steps: list[Address], is_open: bool) -> BoxAttention:
        address = next(each for each in steps if each.role == "weights")
        kind, weights = address.attention_kind, self.trace[address.name][0]
        head = shown_head(self.context, self.place, kind).head
        queries, keys = (self.place.lanes[stack] for stack in (address.stack, "encoder" if kind == "cross" else kind))
        cut = (slice(queries.start, queries.stop), slice(keys.start, keys.stop))

        def of_head(each: int) -> HeadWeights:
            is_masked = self.trace[address.beside("masked").name][0, each][cut].isneginf()
            return HeadWeights(each, packed(weights[each][cut].masked_fill(is_masked, -math.inf)))

        heads = window(len(weights), MOST_MAPS if is_open else 1, head)
        return BoxAttention(address.name, kind == "cross", head, list(map(of_head, heads)))

    def title(self, part: Part, steps: list[Address], is_open: bool) -> str:
        config, key = self.context.model.config, part.kind
        if part.kind == "norm" and is_open:
            return NORMS[config.norm]
        if part.kind == "input" and not any(each.role == "positions" for each in steps):
            key = "embedding"
        elif part.kind == "attention":
            is_masked = part.stack == "decoder" and "causal_mask" not in self.context.run.off
            key = "masked_attention" if is_masked and part.sublayer == "self_attention" else part.sublayer
        elif part.kind == "output" and self.trace.target_ids:
            key = "next_token"
        return self.context.say(f"flow.box_{key}")

    def is_off(self, part: Part, steps: list[Address], head: int) -> bool:
        """A switch has the name of its step, or of the module that holds its steps."""
        role = {"residual": "residual", "attention": f"head{head}"}.get(part.kind, "")
        return steps[0].beside(role).name in self.context.run.off
