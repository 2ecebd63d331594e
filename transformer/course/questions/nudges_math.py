"""Changes one number, runs again, and sees which others move."""

import torch
from torch import Tensor

from transformer.analysis import reach
from transformer.model.network import Transformer
from transformer.running.model import record
from transformer.trace.arithmetic import Index
from transformer.trace.trace import Trace

NUDGE = 1.0


def nudged(tensor: Tensor, cell: Index) -> Tensor:
    tensor = tensor.clone()
    tensor[cell] += NUDGE
    return tensor


def change(trace: Trace, network: Transformer, step: str, cell: Index, watched: str) -> Tensor:
    """How far each number of `watched` moves, in a pass over the same tokens. The batch's axis is left out."""
    steps = record(network, trace.source_ids, trace.target_ids, {step: lambda tensor: nudged(tensor, cell)})
    return (steps[watched].value - trace[watched])[0].abs()


@torch.no_grad()
def change_by_layer(trace: Trace, step: str, count: int, token: int) -> dict[str, Tensor]:
    """Likewise for one untrained layer of each kind on the first tokens, [token]. The RNN reads left to right."""
    x = reach.as_input(trace[step][0, :count])
    one_way, both_ways = (reach.contenders(x.shape[-1], reach.Design(both_ways=each)) for each in (False, True))
    layers = {"rnn": one_way["rnn"], "cnn": both_ways["cnn"], "attention": both_ways["attention"]}
    return {
        name: (layer.double()(nudged(x, (0, token, 0))) - layer(x))[0].abs().amax(dim=-1)
        for name, layer in layers.items()
    }
