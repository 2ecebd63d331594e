"""Models at a snapshot, or after a visitor's training steps. One that is forgotten is made again from its link."""

import threading
from dataclasses import replace
from functools import reduce

from cachetools import LRUCache

from transformer.analysis.teaching import FineTunedModel, taught
from transformer.checkpoints.loading import load
from transformer.embed.result_cache import RESULTS
from transformer.embed.turns import AT_THE_MODEL, InProgress
from transformer.running.model import Model
from transformer.running.run import GradientStep

MAX_BYTES = 460_000_000
MAX_MODELS = 48  # of the bundled size: 40 students, the snapshots, and two to spare

Key = tuple[Model, int | None, tuple[GradientStep, ...]]  # the model as shipped, a snapshot, and the steps since


class FineTunedCache(LRUCache[Key, FineTunedModel]):
    def __init__(self, max_bytes: int, max_count: int) -> None:
        def share(fine_tuned: FineTunedModel) -> int:
            """One that is larger than the whole bound is kept alone."""
            return min(max(4 * fine_tuned.model.size, max_bytes // max_count), max_bytes)

        super().__init__(max_bytes, share)
        self.lock, self.in_progress = threading.Lock(), InProgress()

    def popitem(self) -> tuple[Key, FineTunedModel]:
        key, fine_tuned = super().popitem()
        RESULTS.forget(fine_tuned.model)
        return key, fine_tuned

    def forget(self, shipped: Model) -> None:
        with self.lock:
            for key in [key for key in self if key[0].network is shipped.network]:
                RESULTS.forget(self.pop(key).model)

    def after(self, shipped: Model, snapshot: int | None, steps: tuple[GradientStep, ...]) -> FineTunedModel:
        if snapshot is None and not steps:
            return FineTunedModel(shipped)
        with self.in_progress(key := (shipped, snapshot, steps)):
            with self.lock:
                if key in self:
                    return self[key]
            AT_THE_MODEL.wait()
            made = self._made(*key)
            with self.lock:
                if steps[:-1] and (outgrown := self.pop((shipped, snapshot, steps[:-1]), None)):
                    RESULTS.forget(outgrown.model)  # or it would crowd out another visitor's latest
                self[key] = made
            return made

    def _made(self, shipped: Model, snapshot: int | None, steps: tuple[GradientStep, ...]) -> FineTunedModel:
        """It goes on from the longest run of these steps that is still cached."""
        if not steps:
            network = load(shipped.folder or shipped.name, snapshot=snapshot).network
            return FineTunedModel(replace(shipped, network=network))
        with self.lock:
            done = max((count for count in range(len(steps)) if (shipped, snapshot, steps[:count]) in self), default=0)
        return reduce(taught, steps[done:], self.after(shipped, snapshot, steps[:done]))


FINE_TUNED = FineTunedCache(MAX_BYTES, MAX_MODELS)
