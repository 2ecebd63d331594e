"""Attention computed by PyTorch's fused kernel."""

from math import inf
from typing import Any

import torch
from torch import Tensor

from transformer.own_code.recording.cells import scale_before
from transformer.own_code.recording.graph import Node, copy_of
from transformer.own_code.recording.heads import Operand, Wiring, by_head, sort_into_heads, unscaled
from transformer.own_code.recording.operations import argument
from transformer.own_code.recording.places import Place
from transformer.own_code.records import Attention


def fused_attention(
    node: Node, args: tuple[Any, ...], kwargs: dict[str, Any], place: Place
) -> tuple[Attention, Wiring]:
    """A call of `scaled_dot_product_attention`, worked out as its documentation defines it."""
    names = "query", "key", "value"
    stack = list(node.shape[:-2])

    def arrange(tensor: Tensor) -> Tensor:
        if kwargs.get("enable_gqa") and tensor.dim() > 2:
            tensor = tensor.repeat_interleave(stack[-1] // tensor.shape[-3], dim=-3)
        return tensor.expand(*stack, -1, -1).reshape(-1, *tensor.shape[-2:])

    operands = [Operand(node.argument(index, name), arrange) for index, name in enumerate(names)]
    q, k, v = (arrange(copy_of(argument(args, kwargs, index, name))) for index, name in enumerate(names))
    scale = kwargs.get("scale")
    scale = q.shape[-1] ** -0.5 if scale is None else scale
    scores, steps = (q * scale @ k.mT).view(*stack, q.shape[1], k.shape[1]), ["mul"]
    mask = argument(args, kwargs, 3, "attn_mask")
    if mask is not None:
        steps.append("masked_fill" if mask.dtype == torch.bool else "add")
        scores += torch.where(mask.cpu(), 0, -inf) if mask.dtype == torch.bool else mask.cpu()
    if argument(args, kwargs, 5, "is_causal"):
        steps.append("masked_fill")
        scores += scores.new_full(scores.shape[-2:], -inf).triu(1)
    weights = scores.softmax(-1)
    if mask is not None:  # the kernel gives zeros, not NaN, to a query whose keys are all hidden
        weights.masked_fill_(scores.amax(-1, keepdim=True) == -inf, 0)

    order = sort_into_heads(operands[0], stack)
    q, k, v, scores, weights = (by_head(each, order) for each in (q, k, v, arrange(scores), arrange(weights)))
    q_scale, k_scale = (scale_before(operand.node) for operand in operands[:2])
    scale *= q_scale * k_scale
    q, k = unscaled(q, q_scale), unscaled(k, k_scale)
    record = Attention(*place, q, k, v, scale, scores, weights, "key", tuple(steps), True, node.dtype)
    return record, Wiring(operands[0], operands[1], operands[2], Operand(node, arrange), node)
