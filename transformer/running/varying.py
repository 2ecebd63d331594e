"""Many variants of a recorded pass at once: as one batch, which starts at the layer where they first differ."""

from collections.abc import Iterator

import torch

from transformer.model.batch import pad
from transformer.model.layers import Memory
from transformer.model.masks import Masks
from transformer.model.network import Transformer
from transformer.trace.recorder import Edit, Editor, Recorder
from transformer.trace.trace import Trace

TOKENS_A_BATCH = 384


def batches(count: int, trace: Trace) -> Iterator[range]:
    """`count` variants of this pass, in batches of a bounded size."""
    size = max(TOKENS_A_BATCH // (len(trace.source_ids) + len(trace.target_ids)), 1)
    return (range(first, min(first + size, count)) for first in range(0, count, size))


def masks_of(trace: Trace, stack: str) -> Masks:
    return Masks(trace[f"{stack}.padding_mask"], trace.get(f"{stack}.causal_mask"))


@torch.inference_mode()
def varied(network: Transformer, trace: Trace, step: str, edit: Edit, copies: int) -> Memory:
    """The last vectors. `edit` gets `copies` of the step along the batch axis, and changes each in its own way."""
    address = trace.address(step)
    stack, stream = network.stack(address.stack), trace.stream(address.stack)
    entering = stream[:: (len(stream) - 1) // len(stack.layers)]  # each layer's input, and the last one's output
    first = entering.index(step) if step in entering else address.layer or 0
    x, edits = trace[entering[first]].repeat(copies, 1, 1), {step: edit}
    if step in entering:
        x, edits = edit(x), {}

    reads_memory = address.stack == "decoder" and trace.source_ids
    memory = Memory(trace["encoder.output"], masks_of(trace, "encoder")) if reads_memory else None
    record = Recorder(Editor(edits)).within(stack=address.stack)
    last = stack.through_layers(x, masks_of(trace, address.stack), memory, record, first)
    if address.stack == "encoder" and trace.target_ids:
        return network.decode(pad([trace.target_ids] * copies), last)
    return last
