"""A recorded forward and backward pass of zh-en, against a plain one of the same network."""

from copy import deepcopy

import torch
from torch.nn.functional import cross_entropy

import transformer
from benchmarks.timing import race
from transformer.model.batch import pad

TEXT, TARGET = "我今天想去图书馆看书。", "I want to go to the library to read today."


def main() -> None:
    torch.set_num_threads(1)
    model = transformer.load()
    trace, network = model.run(TEXT, TARGET), deepcopy(model.network).requires_grad_()
    source, target = pad([trace.source_ids]), pad([trace.target_ids])
    right = torch.tensor(trace.transcript.following.ids)

    def plain() -> None:
        network.zero_grad()
        torch.autograd.backward(cross_entropy(network(source, target)[0], right))

    times = race({"plain": plain, "recorded": lambda: model.run(TEXT, TARGET, backward=True)})
    print(f"{len(trace.source_ids)} and {len(trace.target_ids)} tokens: plain {times['plain']:.1f} ms", end=", ")
    print(f"recorded {times['recorded']:.1f} ms = {times['recorded'] / times['plain']:.2f}x (target 1.5x)")


if __name__ == "__main__":
    main()
