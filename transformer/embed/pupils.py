"""Models at a snapshot, or after a visitor's lessons. One that is forgotten is made again from its link."""

import threading
from dataclasses import replace

from cachetools import LRUCache

from transformer.checkpoints.loading import load
from transformer.embed.memory import RESULTS
from transformer.labs.teaching import Pupil, taught
from transformer.running.model import Model
from transformer.running.run import Lesson

MAX_BYTES = 200_000_000
MAX_PUPILS = 40

Key = tuple[Model, int | None, tuple[Lesson, ...]]  # the model as shipped, a snapshot, and the lessons since


class Pupils(LRUCache[Key, Pupil]):
    def __init__(self, max_bytes: int, max_count: int) -> None:
        def share(pupil: Pupil) -> int:
            """One that is larger than the whole bound is kept alone."""
            return min(max(4 * pupil.model.size, max_bytes // max_count), max_bytes)

        super().__init__(max_bytes, share)
        self.lock = threading.Lock()

    def popitem(self) -> tuple[Key, Pupil]:
        key, pupil = super().popitem()
        RESULTS.forget(pupil.model)
        return key, pupil

    def forget(self, shipped: Model) -> None:
        with self.lock:
            for key in [key for key in self if key[0].network is shipped.network]:
                RESULTS.forget(self.pop(key).model)

    def after(self, shipped: Model, snapshot: int | None, lessons: tuple[Lesson, ...]) -> Pupil:
        """It goes on from the longest run of these lessons that it still has."""
        if snapshot is None and not lessons:
            return Pupil(shipped)
        key = (shipped, snapshot, lessons)
        with self.lock:
            if key in self:
                return self[key]
            done = max((n for n in range(len(lessons)) if (shipped, snapshot, lessons[:n]) in self), default=0)
        if lessons:
            pupil = self.after(shipped, snapshot, lessons[:done])
            for lesson in lessons[done:]:
                pupil = taught(pupil, lesson)
        else:
            pupil = Pupil(replace(shipped, network=load(shipped.folder or shipped.name, snapshot=snapshot).network))
        with self.lock:
            if lessons[:-1] and (outgrown := self.pop((shipped, snapshot, lessons[:-1]), None)):
                RESULTS.forget(outgrown.model)  # or it would crowd out another visitor's latest
            return self.setdefault(key, pupil)


PUPILS = Pupils(MAX_BYTES, MAX_PUPILS)
