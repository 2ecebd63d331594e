"""A long job in pieces, a few whenever it is asked to go on."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from transformer.analysis.bounds import Slots

MAX_SECONDS = 60
SECONDS_AT_A_TIME = 0.3

SLOTS = Slots(2)

Found = TypeVar("Found")
Pieces = Sequence[Callable[[], list[Found]]]


class Sweep(Generic[Found]):
    """It holds only what was found, so that a cache of sweeps keeps no trace alive. It gives up after MAX_SECONDS."""

    def __init__(self) -> None:
        self.found: list[Found] = []
        self.done, self.seconds = 0, 0.0
        self.working = threading.Lock()

    def finished(self, pieces: Pieces[Found]) -> bool:
        return self.done == len(pieces) or self.seconds > MAX_SECONDS

    def go_on(self, pieces: Pieces[Found]) -> None:
        with SLOTS.held(), self.working:
            start = time.monotonic()
            while self.done < len(pieces) and time.monotonic() - start < SECONDS_AT_A_TIME:
                self.found += pieces[self.done]()
                self.done += 1
            self.seconds += time.monotonic() - start
