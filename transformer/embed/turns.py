"""Who waits for whom, when many visitors ask at once."""

import threading
import time
from collections.abc import Hashable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from weakref import WeakValueDictionary

from transformer.embed import process

LONG_TEXT = 200  # bytes. A trace grows with the square of its length, to hundreds of megabytes

_long_texts = threading.Lock()


def turn_of(run: Mapping[str, str]) -> AbstractContextManager[None]:
    """Requests about long texts are answered one at a time, so that their traces are never all in memory."""
    size = sum(len(run.get(name, "").encode()) for name in ("text", "target", "pair"))
    return _alone() if size > LONG_TEXT else nullcontext()


@contextmanager
def _alone() -> Iterator[None]:
    with _long_texts:
        yield
        process.give_back_memory()


class Turn:
    def __init__(self) -> None:
        self.begun, self.over = threading.Event(), threading.Event()
        self.lapses_at = 0.0


class Turns:
    """Threads that run a model side by side fight over the interpreter, so requests queue to run one.

    A request that runs none never waits. A turn lapses after `seconds`, so a long job holds nobody up.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds, self._lock = seconds, threading.Lock()
        self._own = ContextVar[Turn | None]("turn", default=None)
        self._last: Turn | None = None

    @contextmanager
    def request(self) -> Iterator[None]:
        token = self._own.set(turn := Turn())
        try:
            yield
        finally:
            turn.over.set()
            self._own.reset(token)

    def wait(self) -> None:
        """Until this request's turn, which then lasts to its end."""
        if (turn := self._own.get()) is None or turn.begun.is_set():
            return
        with self._lock:
            earlier, self._last = self._last, turn
        if earlier:
            earlier.begun.wait()
            earlier.over.wait(earlier.lapses_at - time.monotonic())
        turn.lapses_at = time.monotonic() + self._seconds
        turn.begun.set()


AT_THE_MODEL = Turns(seconds=1)


class InProgress:
    """A lock for each key. Whoever wants what another is computing waits, and then finds it in the cache."""

    def __init__(self) -> None:
        self._locks = WeakValueDictionary[Hashable, threading.Semaphore]()
        self._guard = threading.Lock()

    def __call__(self, key: Hashable) -> threading.Semaphore:
        with self._guard:
            return self._locks.setdefault(key, threading.Semaphore())
