"""Scores the next token after a prefix, reusing the keys and values of the tokens before it."""

from collections.abc import Sequence

import torch
from torch import Tensor

from transformer.model.batch import pad
from transformer.model.network import Transformer, probabilities
from transformer.trace.address import Address
from transformer.trace.operations import Operation
from transformer.trace.recorder import Borrowed, Edit, Editor, Edits, Recorder


class CausalEdits(dict[str, Edit | Borrowed]):
    """Edits that are known to treat each token on its own, so that earlier keys and values stay valid."""


class KeyValueCache(Editor):
    """Lets only the newest token into the layers, and puts the earlier keys and values in front of its own."""

    def __init__(self, earlier: dict[Address, Tensor], edits: Edits | None) -> None:
        super().__init__(edits)
        self.cached = earlier
        self.kept: dict[Address, Tensor] = {}

    def hear(self, address: Address, value: Tensor, operation: Operation) -> Tensor:
        if address.role in ("k", "v"):
            if self.cached:
                value = torch.cat([self.cached[address], value], dim=2) if value.shape[2] else self.cached[address]
            self.kept[address] = value
        elif self.cached and address.role in ("input", "causal_mask"):
            value = value[:, -1:]
        return super().hear(address, value, operation) if self.edits else value


class Predictor:
    def __init__(self, network: Transformer, source: Sequence[int], edits: Edits | None = None) -> None:
        self.network, self.edits = network, edits
        self.memory = network.encode(pad([source]), Recorder(Editor(edits) if edits else None)) if source else None
        self.caches: dict[tuple[int, ...], dict[Address, Tensor]] = {}

    def __call__(self, prefix: Sequence[int]) -> Tensor:
        """Log-probabilities of the token after `prefix`, [vocabulary]."""
        if self.edits and not isinstance(self.edits, CausalEdits):
            return self.whole(prefix)
        return self.incremental(tuple(prefix))

    def whole(self, prefix: Sequence[int]) -> Tensor:
        """An edit may let a later token change an earlier one, so nothing is reused."""
        record = Recorder(Editor(self.edits))
        logits = self.network.logits(self.network.decode(pad([prefix]), self.memory, record), record)
        return probabilities(logits, record)[0, -1].log()

    def incremental(self, prefix: tuple[int, ...]) -> Tensor:
        earlier = self.caches.get(prefix[:-1], {})
        memory = self.memory
        if earlier and memory is not None:  # the cache holds the keys and values of the whole source
            memory = memory._replace(vectors=memory.vectors[:, :0])
        cache = KeyValueCache(earlier, self.edits)
        last = self.network.decode(pad([prefix]), memory, Recorder(cache))
        self.caches = {known: kept for known, kept in self.caches.items() if len(known) >= len(prefix) - 1}
        self.caches[prefix] = cache.kept
        return self.network.logits(last._replace(vectors=last.vectors[:, -1:]))[0, 0].log_softmax(dim=-1)
