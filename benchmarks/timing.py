"""Times several ways of doing one job, under the same conditions."""

import random
import time
from collections.abc import Callable, Mapping
from statistics import median


def race(passes: Mapping[str, Callable[[], object]], rounds: int = 25, warm_up: int = 2) -> dict[str, float]:
    """Median milliseconds of each, taking turns in shuffled order."""
    times: dict[str, list[float]] = {name: [] for name in passes}
    for turn in range(warm_up + rounds):
        for name in random.Random(turn).sample(list(passes), len(passes)):
            start = time.perf_counter()
            passes[name]()
            times[name].append(1000 * (time.perf_counter() - start))
    return {name: median(each[warm_up:]) for name, each in times.items()}
