"""Scores the next token after a prefix, reusing the keys and values of the tokens before it."""

from collections.abc import Sequence

import torch
from torch import Tensor

from transformer.model.batch import pad
from transformer.model.network import Transformer, probabilities
from transformer.trace.operations import Operation
from transformer.trace.recorder import Editor, Edits, Recorder


class KeyValueCache:
    """Listens to a pass over new tokens, and puts the earlier keys and values in front of theirs."""

    def __init__(self, earlier: dict[str, Tensor]) -> None:
        self.kept = dict(earlier)

    def hear(self, name: str, value: Tensor, operation: Operation) -> Tensor:
        if name.endswith((".k", ".v")):
            if name in self.kept:
                value = torch.cat([self.kept[name], value], dim=2) if value.shape[2] else self.kept[name]
            self.kept[name] = value
        return value


class Predictor:
    def __init__(self, network: Transformer, source: Sequence[int], edits: Edits | None = None) -> None:
        self.network = network
        self.edited = Recorder(Editor(edits)) if edits else None
        self.memory = network.encode(pad([source]), self.edited or Recorder()) if source else None
        self.caches: dict[tuple[int, ...], dict[str, Tensor]] = {}

    def __call__(self, prefix: Sequence[int]) -> Tensor:
        """Log-probabilities of the token after `prefix`, [vocabulary]."""
        return self.whole(prefix, self.edited) if self.edited else self.incremental(tuple(prefix))

    def whole(self, prefix: Sequence[int], record: Recorder) -> Tensor:
        """An edit may let a later token change an earlier one, so nothing is reused."""
        logits = self.network.logits(self.network.decode(pad([prefix]), self.memory, record), record)
        return probabilities(logits, record)[0, -1].log()

    def incremental(self, prefix: tuple[int, ...]) -> Tensor:
        earlier = self.caches.get(prefix[:-1], {})
        memory = self.memory
        if earlier and memory is not None:  # the cache holds the keys and values of the whole source
            memory = memory._replace(vectors=memory.vectors[:, :0])
        cache = KeyValueCache(earlier)
        last = self.network.decode(pad([prefix]), memory, Recorder(cache), start=len(prefix) - 1 if earlier else 0)
        self.caches = {known: kept for known, kept in self.caches.items() if len(known) >= len(prefix) - 1}
        self.caches[prefix] = cache.kept
        return self.network.logits(last._replace(vectors=last.vectors[:, -1:]))[0, 0].log_softmax(dim=-1)
