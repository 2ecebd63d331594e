"""A whole class does the same thing in the same second. Work is the server's CPU time."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from statistics import median
from typing import Any

from benchmarks.harness import Server, serving
from benchmarks.visitor import Tab

CLASS, STUDENTS, HEAVY = 30, 40, 16
LONGEST = "我的朋友今天想去图书馆看书，" * 19


def work_of(server: Server, act: Callable[[], object]) -> float:
    before = sum(server.process.cpu_times()[:2])
    act()
    return float(sum(server.process.cpu_times()[:2]) - before)


@contextmanager
def tabs(server: Server, count: int) -> Iterator[list[Tab]]:
    with ExitStack() as stack:
        opened = [Tab(server.port) for _ in range(count)]
        for tab in opened:
            stack.callback(tab.socket.close)
            tab.open("")
        yield opened


def ask(tab: Tab, request: dict[str, Any]) -> None:
    reply, _ = tab.ask(request)
    if reply["error"]:
        raise RuntimeError(reply["error"])


def at_once(asking: list[Tab], request: Callable[[int], dict[str, Any]]) -> None:
    with ThreadPoolExecutor(len(asking)) as pool:
        list(pool.map(lambda number: ask(asking[number], request(number)), range(len(asking))))


def screen(page: str, params: dict[str, str] | None = None, **run: str) -> dict[str, Any]:
    return {"kind": "screen", "page": page, "run": run, "params": params or {}}


def taught(number: int, steps: int) -> str:
    return json.dumps([["我有一只猫。", f"I own {number} dogs.", 0.001, steps]])


def one_link(server: Server, name: str, request: Callable[[int], dict[str, Any]]) -> None:
    """Each `request(number)` is new to the server. The pages are open already: see `arrivals`."""
    with tabs(server, CLASS) as everyone:
        ask(everyone[0], request(0))
        alone = work_of(server, lambda: ask(everyone[0], request(1)))
        together = work_of(server, lambda: at_once(everyone, lambda _: request(2)))
    print(f"{name}: one {alone:.2f} s, {CLASS} at once {together:.2f} s = {together / alone:.1f}x", flush=True)


def arrivals(server: Server) -> None:
    def arrive() -> None:
        with tabs(server, CLASS) as everyone:
            at_once(everyone, lambda _: {"kind": "asset", "name": "glass.js"})

    print(f"opening a page, before its first screen: {1000 * work_of(server, arrive) / CLASS:.0f} ms a visitor")


def teaching_in_turns(server: Server, steps: int = 8) -> None:
    with tabs(server, 1) as (tab,):

        def round_of(count: int) -> float:
            requests = [screen("learning", {"part": "teach"}, taught=taught(each, count)) for each in range(STUDENTS)]
            return median(work_of(server, partial(ask, tab, each)) for each in requests)

        rounds = [round_of(count) for count in range(1, steps + 1)]
    print(f"{STUDENTS} students teach in turns, seconds a step: {[round(each, 2) for each in rounds]}", flush=True)


def large_work(server: Server) -> None:
    peak, done = [server.megabytes()], threading.Event()

    def measure() -> None:
        while not done.wait(0.02):
            peak.append(server.megabytes())

    threading.Thread(target=measure, daemon=True).start()
    start = time.monotonic()
    with tabs(server, HEAVY) as everyone:
        texts = [{"text": LONGEST[each:][:250], "target": "my friend " * 125} for each in range(HEAVY)]
        at_once(everyone, lambda number: screen("learning", None, **texts[number]))
        download = {"kind": "file", "name": "trace.safetensors", "page": "walkthrough"}
        at_once(everyone, lambda number: download | {"run": texts[number]})
    done.set()
    print(f"{HEAVY} long backward passes, then {HEAVY} downloads: {time.monotonic() - start:.0f} s, {max(peak):.0f} MB")


def bursts(server: Server) -> None:
    arrivals(server)
    one_link(server, "a short sentence", lambda number: screen("course", text=f"我的朋友有{number}只猫。"))
    one_link(server, "128 tokens", lambda number: screen("course", text=LONGEST[number:][:127]))
    one_link(server, "a model taught 20 steps", lambda number: screen("course", taught=taught(100 + number, 20)))
    tour = {"kind": "file", "name": "tour.html", "page": "course"}
    one_link(server, "the saved tour", lambda number: tour | {"run": {"text": f"我有{number}只猫。"}})
    teaching_in_turns(server)
    large_work(server)


if __name__ == "__main__":
    with serving() as started:
        bursts(started)
    with serving() as started:
        print("The same on a new server, whose caches are empty:")
        large_work(started)
