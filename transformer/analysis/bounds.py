"""What keeps one visitor's experiment from disturbing the others."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from transformer.errors import InputError
from transformer.trace.trace import Trace

MAX_EXPERIMENT_TOKENS = 160

_GLOBAL_GENERATOR = threading.Lock()


class Slots:
    """At most `count` of one kind of long job run at once. One more is refused, not queued."""

    def __init__(self, count: int) -> None:
        self.free = threading.BoundedSemaphore(count)

    @contextmanager
    def held(self) -> Iterator[None]:
        if not self.free.acquire(blocking=False):
            raise InputError("busy")
        try:
            yield
        finally:
            self.free.release()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """For building modules, which draw their first weights from the generator that all threads share."""
    with _GLOBAL_GENERATOR, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


def require_short(trace: Trace) -> None:
    transcript = trace.transcript
    count = max(len(transcript.source), len(transcript.target) if transcript.forced else transcript.given)
    if count > MAX_EXPERIMENT_TOKENS:
        raise InputError("experiment_too_long", count=count, limit=MAX_EXPERIMENT_TOKENS)


def overflowed(trace: Trace) -> str | None:
    """The first step with a number that is not finite. A mask's −∞ is meant."""
    steps = (name for name, step in trace.steps.items() if step.address.role != "masked" or step.address.gradient)
    return next((name for name in steps if not math.isfinite(trace[name].sum())), None)


def finite(trace: Trace) -> Trace:
    if step := overflowed(trace):
        raise InputError("run_overflowed", step=step)
    return trace
