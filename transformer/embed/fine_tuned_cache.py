"""Models at a snapshot, or after a visitor's lessons. One that is forgotten is made again from its link."""

import threading
from dataclasses import replace

from cachetools import LRUCache

from transformer.analysis.teaching import FineTunedModel, taught
from transformer.checkpoints.loading import load
from transformer.embed.result_cache import RESULTS
from transformer.running.model import Model
from transformer.running.run import GradientStep

MAX_BYTES = 200_000_000
MAX_MODELS = 40

Key = tuple[Model, int | None, tuple[GradientStep, ...]]  # the model as shipped, a snapshot, and the lessons since


class FineTunedCache(LRUCache[Key, FineTunedModel]):
    def __init__(self, max_bytes: int, max_count: int) -> None:
        def share(fine_tuned: FineTunedModel) -> int:
            """One that is larger than the whole bound is kept alone."""
            return min(max(4 * fine_tuned.model.size, max_bytes // max_count), max_bytes)

        super().__init__(max_bytes, share)
        self.lock = threading.Lock()

    def popitem(self) -> tuple[Key, FineTunedModel]:
        key, fine_tuned = super().popitem()
        RESULTS.forget(fine_tuned.model)
        return key, fine_tuned

    def forget(self, shipped: Model) -> None:
        with self.lock:
            for key in [key for key in self if key[0].network is shipped.network]:
                RESULTS.forget(self.pop(key).model)

    def after(self, shipped: Model, snapshot: int | None, gradient_steps: tuple[GradientStep, ...]) -> FineTunedModel:
        """It goes on from the longest run of these lessons that it still has."""
        if snapshot is None and not gradient_steps:
            return FineTunedModel(shipped)
        key = (shipped, snapshot, gradient_steps)
        with self.lock:
            if key in self:
                return self[key]
            done = max(
                (n for n in range(len(gradient_steps)) if (shipped, snapshot, gradient_steps[:n]) in self), default=0
            )
        if gradient_steps:
            fine_tuned = self.after(shipped, snapshot, gradient_steps[:done])
            for step in gradient_steps[done:]:
                fine_tuned = taught(fine_tuned, step)
        else:
            fine_tuned = FineTunedModel(
                replace(shipped, network=load(shipped.folder or shipped.name, snapshot=snapshot).network)
            )
        with self.lock:
            if gradient_steps[:-1] and (outgrown := self.pop((shipped, snapshot, gradient_steps[:-1]), None)):
                RESULTS.forget(outgrown.model)  # or it would crowd out another visitor's latest
            return self.setdefault(key, fine_tuned)


FINE_TUNED = FineTunedCache(MAX_BYTES, MAX_MODELS)
