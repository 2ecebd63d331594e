"""A recorded pass, run again from part of the way up: for the sweeps of heads and patches, and for the logit lens."""

from collections.abc import Iterator

import torch
from torch import Tensor

from transformer.model.batch import pad
from transformer.model.layers import Memory
from transformer.model.masks import Masks
from transformer.model.network import Transformer, probabilities
from transformer.model.stack import Stack
from transformer.trace.recorder import Edit, Editor, Recorder
from transformer.trace.trace import Trace

TOKENS_A_BATCH = 384


def batches(count: int, trace: Trace) -> Iterator[range]:
    """`count` variants of this pass, in batches of a bounded size."""
    size = max(TOKENS_A_BATCH // (len(trace.source_ids) + len(trace.target_ids)), 1)
    return (range(first, min(first + size, count)) for first in range(0, count, size))


def masks_of(trace: Trace, stack: str) -> Masks:
    return Masks(trace[f"{stack}.padding_mask"], trace.get(f"{stack}.causal_mask"))


def from_layer(stack: Stack, first: int, x: Tensor, masks: Masks, memory: Memory | None, record: Recorder) -> Memory:
    for number in range(first, len(stack.layers)):
        x = stack.layers[number](x, masks, memory, record.within(layer=number))
    return Memory(x if stack.norm is None else stack.norm(x, masks.padding, record.within(norm="norm")), masks)


def read_out(network: Transformer, x: Tensor, is_normed: bool, record: Recorder) -> Tensor:
    """The probabilities, were `x` what the last layer gave."""
    last = Memory(x, Masks(x.new_ones(x.shape[:2], dtype=torch.bool)))
    if not is_normed:
        stack = network.decoder if network.config.decoder_layers else network.encoder
        last = from_layer(stack, len(stack.layers), x, last.masks, None, record)
    return probabilities(network.logits(last, record), record)


@torch.inference_mode()
def varied(network: Transformer, trace: Trace, step: str, edit: Edit, copies: int) -> Memory:
    """The last vectors. `edit` gets `copies` of the step along the batch axis, and changes each in its own way."""
    address = trace.address(step)
    stack, stream = network.encoder if address.stack == "encoder" else network.decoder, trace.stream(address.stack)
    entering = stream[:: (len(stream) - 1) // len(stack.layers)]  # each layer's input, and the last one's output
    first = entering.index(step) if step in entering else address.layer or 0
    x, edits = trace[entering[first]].repeat(copies, 1, 1), {step: edit}
    if step in entering:
        x, edits = edit(x), {}

    reads_memory = address.stack == "decoder" and trace.source_ids
    memory = Memory(trace["encoder.output"], masks_of(trace, "encoder")) if reads_memory else None
    record = Recorder(Editor(edits)).within(stack=address.stack)
    last = from_layer(stack, first, x, masks_of(trace, address.stack), memory, record)
    if address.stack == "encoder" and trace.target_ids:
        return network.decode(pad([trace.target_ids] * copies), last)
    return last
