"""Who waits for whom, when many visitors ask at once."""

import threading
from collections.abc import Hashable, Mapping
from contextlib import AbstractContextManager, nullcontext
from weakref import WeakValueDictionary

LONG_TEXT = 200  # bytes. A trace grows with the square of its length, to hundreds of megabytes

_long_texts = threading.Lock()


def turn_of(run: Mapping[str, str]) -> AbstractContextManager[object]:
    """Requests about long texts are answered one at a time, so that their traces are never all in memory."""
    size = sum(len(run.get(name, "").encode()) for name in ("text", "target", "pair"))
    return _long_texts if size > LONG_TEXT else nullcontext()


class InProgress:
    """A lock for each key. Whoever wants what another is computing waits, and then finds it in the cache."""

    def __init__(self) -> None:
        self._locks = WeakValueDictionary[Hashable, threading.Semaphore]()
        self._guard = threading.Lock()

    def __call__(self, key: Hashable) -> threading.Semaphore:
        with self._guard:
            return self._locks.setdefault(key, threading.Semaphore())
