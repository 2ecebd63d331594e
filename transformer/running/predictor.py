"""Scores the next token after a prefix, reusing the keys and values of the tokens before it."""

from collections.abc import Sequence

import torch
from torch import Tensor

from transformer.model.batch import pad
from transformer.model.layers import Memory
from transformer.model.network import Transformer, probabilities
from transformer.trace.address import Address
from transformer.trace.operations import Operation
from transformer.trace.recorder import OFF, Borrowed, Edit, Editor, Edits, Recorder


class CausalEdits(dict[str, Edit | Borrowed]):
    """Edits that are known to treat each token on its own, so that earlier keys and values stay valid."""


Kept = dict[Address, Tensor]  # keys and values, [batch, head, token, d_k]


class KeyValueCache(Editor):
    """Lets only the newest token into the layers, and puts the earlier keys and values in front of its own.

    Those of the prompt and the source are `shared` by the whole batch, and are kept once.
    """

    def __init__(self, shared: Kept, own: Kept, edits: Edits | None) -> None:
        super().__init__(edits)
        self.shared, self.own = dict(shared), own

    def hear(self, address: Address, value: Tensor, operation: Operation) -> Tensor:
        if address.role in ("k", "v"):
            value = self.after_the_earlier(address, value)
        elif self.shared and address.role in ("input", "causal_mask"):
            value = value[:, -1:]
        return super().hear(address, value, operation) if self.edits else value

    def after_the_earlier(self, address: Address, new: Tensor) -> Tensor:
        if address not in self.shared or not new.shape[2]:
            return self.shared.setdefault(address, new)
        own = torch.cat([self.own.pop(address), new], dim=2) if address in self.own else new
        whole = torch.cat([self.shared[address].expand(len(new), -1, -1, -1), own], dim=2)
        if len(new) == 1:
            self.shared[address] = whole
        else:
            self.own[address] = own
        return whole

    def of_rows(self, rows: list[int], count: int) -> "KeyValueCache":
        """For the next pass, in a batch of `count` different sentences, of which these go on."""
        whole = dict(self.shared)
        for address, own in self.own.items():
            whole[address] = torch.cat([whole[address], own], dim=2)
        return KeyValueCache(whole if len(rows) == count else {at: each[rows] for at, each in whole.items()}, {}, None)


def next_logits(
    network: Transformer, prefixes: Sequence[Sequence[int]], memory: Memory | None, record: Recorder = OFF
) -> Tensor:
    """One pass of the decoder, with only the last token's vector turned into logits: [batch, vocabulary]."""
    last = network.decode(pad(prefixes), memory, record)
    return network.logits(last._replace(vectors=last.vectors[:, -1:]))[:, 0]


class Predictor:
    def __init__(self, network: Transformer, source: Sequence[int], edits: Edits | None = None) -> None:
        self.network, self.edits = network, edits
        self.memory = network.encode(pad([source]), Recorder(Editor(edits) if edits else None)) if source else None
        self.cache = KeyValueCache({}, {}, edits)
        self.rows: dict[tuple[int, ...], int] = {}  # the last batch's prefixes

    def __call__(self, prefix: Sequence[int]) -> Tensor:
        """Log-probabilities of the token after `prefix`, [vocabulary]."""
        return self.many([prefix])[0]

    def many(self, prefixes: Sequence[Sequence[int]]) -> Tensor:
        """Several are one batch, if each is a token longer than one of the last call's."""
        if self.edits and not isinstance(self.edits, CausalEdits):
            return torch.stack([self.whole(prefix) for prefix in prefixes])
        return self.cached_logits(prefixes).log_softmax(dim=-1)

    def whole(self, prefix: Sequence[int]) -> Tensor:
        """An edit may let a later token change an earlier one, so nothing is reused."""
        record = Recorder(Editor(self.edits))
        logits = self.network.logits(self.network.decode(pad([prefix]), self.memory, record), record)
        return probabilities(logits, record)[0, -1].log()

    def cached_logits(self, prefixes: Sequence[Sequence[int]]) -> Tensor:
        parents = [self.rows.get(tuple(prefix[:-1]), -1) for prefix in prefixes]
        shared = self.cache.shared if min(parents) >= 0 else {}
        own = {address: each[parents] for address, each in self.cache.own.items() if shared}
        assert shared or len(prefixes) == 1
        memory = self.memory
        if shared and memory is not None:  # the cache holds the keys and values of the whole source
            memory = memory._replace(vectors=memory.vectors[:, :0])
        self.cache = KeyValueCache(shared, own, self.edits)
        self.rows = {tuple(prefix): row for row, prefix in enumerate(prefixes)}
        return next_logits(self.network, prefixes, memory, Recorder(self.cache))
