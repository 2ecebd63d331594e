"""Busy Python threads slow each other badly. So passes of a model take turns, and clicks go first."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

FEW_MODULES = 8  # a request that calls more is running a pass
PATIENCE = 0.05  # seconds, after which a request that runs none is no longer waited for
TURN = 0.25  # seconds. A turn simply lapses, so one that is stuck holds nobody up


@dataclass(eq=False)
class Request:
    quick_until: float
    modules: int = 0
    turn_until: float = 0


class RightOfWay:
    def __init__(self, patience: float = PATIENCE, turn: float = TURN) -> None:
        self.patience, self.turn = patience, turn
        self.current = ContextVar[Request | None]("request", default=None)
        self.quick: set[Request] = set()
        self.waiting: deque[Request] = deque()
        self.running = Request(0)
        lock = threading.Lock()
        self.answered, self.turned = threading.Condition(lock), threading.Condition(lock)

    @contextmanager
    def answering(self) -> Iterator[None]:
        self.current.set(request := Request(time.monotonic() + self.patience))
        with self.answered:
            self.quick.add(request)
        try:
            yield
        finally:
            with self.answered:
                self.no_longer_quick(request)
                if request is self.running:
                    request.turn_until = 0
                    self.turned.notify_all()

    def give_way(self, *_: object) -> None:
        """Called before each module of a network."""
        if (request := self.current.get()) is None:
            return
        request.modules += 1
        if request.modules > FEW_MODULES and (self.quick or time.monotonic() >= request.turn_until):
            with self.answered:
                self.no_longer_quick(request)
                if time.monotonic() >= request.turn_until:
                    self.wait_for_turn(request)
                ahead = set(self.quick)
                left = max((each.quick_until for each in ahead), default=0) - time.monotonic()
                self.answered.wait_for(lambda: not ahead & self.quick, max(left, 0))

    def no_longer_quick(self, request: Request) -> None:
        self.quick.discard(request)
        self.answered.notify_all()

    def wait_for_turn(self, request: Request) -> None:
        self.waiting.append(request)
        while (left := self.running.turn_until - time.monotonic()) > 0 or self.waiting[0] is not request:
            self.turned.wait(left if self.waiting[0] is request else None)
        self.running, request.turn_until = self.waiting.popleft(), time.monotonic() + self.turn
        self.turned.notify_all()


TRAFFIC = RightOfWay()
