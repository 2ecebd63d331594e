"""Recognizes attention: a product of two tensors, a softmax of it, and a second product that blends values."""

from collections.abc import Callable
from functools import partial
from math import prod

from torch import Tensor

from transformer.own_code.recording.cells import along, counted, scale_before
from transformer.own_code.recording.graph import Node, copy_of, factor_of, trail
from transformer.own_code.recording.heads import Operand, Wiring, by_head, sort_into_heads, unscaled
from transformer.own_code.recording.operations import COPIES, MOVES
from transformer.own_code.recording.products import Product, as_matrices, product_of
from transformer.own_code.recording.softmax import Softmax
from transformer.own_code.records import Attention


def written_attention(node: Node, softmaxes: dict[Node, Softmax]) -> tuple[Attention, Wiring] | None:
    """The attention that ends in the product `node`, if one of its operands is a softmax of an earlier product."""
    blend = product_of(node)
    if blend is None or len(blend.summed) != 1:
        return None
    for side in (0, 1):
        if after := trail(blend.operands[side], softmaxes.__contains__):
            found = assembled(softmaxes[after[0]], after, node, blend, side)
            if found:
                del softmaxes[after[0]]
            return found
    return None


def label_along(cells: Tensor, axis: int, product: Product) -> str | None:
    """Which axis of the product's result runs along this axis of its numbered cells."""
    if cells.shape[axis] == 1:
        return None
    first, second = (int(cells.select(axis, index)[(0,) * (cells.dim() - 1)]) for index in (0, 1))
    sizes = product.sizes
    for label in reversed(product.result):
        (first, here), (second, there) = divmod(first, sizes[label]), divmod(second, sizes[label])
        if here != there:
            return label
    return None


def assembled(
    softmax: Softmax, after: list[Node], node: Node, blend: Product, side: int
) -> tuple[Attention, Wiring] | None:
    """The keys are whichever axis the blend sums over. That tells K from Q, however the code was written."""
    start = softmax.steps[0]
    dot = product_of(start)
    if dot is None or not start.kept or len(dot.summed) != 1 or not dot.only_in(0) or not dot.only_in(1):
        return None
    at_softmax = along(softmax.steps, counted(start.shape))
    at_blend = along(after, at_softmax)
    blend_labels, blend_key = blend.labels[side], blend.summed[0]
    meanings = {label: label_along(at_blend, axis, dot) for axis, label in enumerate(blend_labels)}
    key = meanings[blend_key] or dot.only_in(1)[-1]
    k_side = int(key in dot.labels[1])
    q_side, sizes = 1 - k_side, dot.sizes
    is_router = dot.operands[k_side].fixed and not dot.operands[q_side].fixed  # its "keys" are weights
    if key not in dot.only_in(k_side) or is_router or not blend.only_in(side):
        return None
    query = max(reversed(dot.only_in(q_side)), key=lambda label: sizes[label] == sizes[key])
    blend_query = next((label for label in blend.only_in(side) if meanings[label] == query), blend.only_in(side)[-1])
    stack = {label: sizes[label] for label in dot.result if label not in (query, key)}
    blend_stack = {label: blend.sizes[label] for label in blend_labels if label not in (blend_query, blend_key)}
    v_features = [label for label in blend.labels[1 - side] if label not in blend_labels]
    named = {*dot.result, *dot.summed} >= {*dot.labels[0], *dot.labels[1]} and len(v_features) == 1
    if not named or prod(blend_stack.values()) != prod(stack.values()) or set(blend_stack) - set(blend.result):
        return None

    def in_dot(labels: list[str], *last_two: str) -> Callable[[Tensor], Tensor]:
        return partial(as_matrices, labels=labels, stack=stack, last_two=last_two)

    # The blend may stack its matrices in another order than the first product did.
    firsts = as_matrices(at_blend, blend_labels, blend_stack, (blend_query, blend_key)).amin((1, 2))
    back = firsts.argsort()

    def in_blend(labels: list[str], *last_two: str) -> Callable[[Tensor], Tensor]:
        return lambda tensor: as_matrices(tensor, labels, blend_stack, last_two)[back]

    wiring = Wiring(
        Operand(dot.operands[q_side], in_dot(dot.labels[q_side], query, dot.summed[0])),
        Operand(dot.operands[k_side], in_dot(dot.labels[k_side], key, dot.summed[0])),
        Operand(blend.operands[1 - side], in_blend(blend.labels[1 - side], blend_key, v_features[0])),
        Operand(node, in_blend(blend.result, blend_query, v_features[0])),
        start,
    )
    order = sort_into_heads(wiring.q, list(stack.values()))

    def as_map(values: Tensor) -> Tensor:
        if any(step.name in MOVES for step in softmax.steps):
            values = values.new_empty(values.numel()).index_copy_(0, at_softmax.flatten(), values.flatten())
        return by_head(in_dot(dot.result, query, key)(values.reshape(start.shape)), order)

    over = label_along(at_softmax, softmax.axis, dot)
    if over is None:  # an axis of length 1
        over = key if sizes[key] == 1 else query if sizes[query] == 1 else ""
    is_batch = list(stack)[:1] == [over] and len(order) > 1
    q_scale, k_scale = scale_before(wiring.q.node), scale_before(wiring.k.node)
    record = Attention(
        *softmax.place,
        q=unscaled(by_head(wiring.q.arrange(copy_of(start.kept[q_side])), order), q_scale),
        k=unscaled(by_head(wiring.k.arrange(copy_of(start.kept[k_side])), order), k_scale),
        v=by_head(wiring.v.arrange(copy_of(node.kept[1 - side])), order),
        scale=q_scale * k_scale * start.kwargs.get("alpha", 1) * prod(map(factor_of, softmax.steps)),
        scores=as_map(softmax.scores),
        weights=as_map(softmax.weights),
        softmax_over="key" if over == key else "query" if over == query else "batch" if is_batch else "head",
        steps=("add",) * (start.name == "baddbmm")
        + tuple(step.name for step in softmax.steps[1:] if step.name not in MOVES | COPIES),
        fused=False,
        dtype=start.dtype,
    )
    return record, wiring
