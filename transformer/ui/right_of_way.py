"""Python runs one thread at a time, so one visitor's pass would slow the others' clicks. It gives way to them."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

QUICK = 0.05  # seconds; a request that takes longer is no longer waited for


class RightOfWay:
    """A request counts as quick until it runs a model."""

    def __init__(self, seconds: float = QUICK) -> None:
        self.seconds = seconds
        self.deadlines: dict[object, float] = {}
        self.changed = threading.Condition()
        self.request = ContextVar[object]("request", default=None)

    @contextmanager
    def answering(self) -> Iterator[None]:
        self.request.set(request := object())
        with self.changed:
            self.deadlines[request] = time.monotonic() + self.seconds
        try:
            yield
        finally:
            self.leave(request)

    def leave(self, request: object) -> None:
        with self.changed:
            if self.deadlines.pop(request, None):
                self.changed.notify_all()

    def give_way(self, *_: object) -> None:
        """Before each module of a network: waits for the quick requests that are under way now."""
        if self.deadlines:
            self.leave(self.request.get())
            with self.changed:
                ahead = dict(self.deadlines)
                left = max(ahead.values(), default=0) - time.monotonic()
                self.changed.wait_for(lambda: not ahead.keys() & self.deadlines.keys(), max(left, 0))


TRAFFIC = RightOfWay()
