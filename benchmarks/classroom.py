"""Thirty visitors on one server on loopback, for five minutes, against one visitor alone."""

import random
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from statistics import quantiles

from websockets.sync.client import ClientConnection, connect

from benchmarks.harness import Server, serving
from benchmarks.interaction import LONG
from benchmarks.visitor import Visitor

VISITORS = 30
THINKING = (2.0, 6.0)  # seconds between one person's actions
WHO, WHAT = ("I", "We", "They", "You"), ("have", "want", "bought", "saw", "need", "sold")
THINGS = ("cats", "books", "apples", "cars", "pens", "eggs")


@dataclass
class Report:
    steps: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    actions: int = 0


def connected(server: Server) -> ClientConnection:
    return connect(server.url.replace("http", "ws") + "/_stcore/stream", max_size=None, proxy=None, ping_interval=None)


def student(server: Server, number: int, seconds: float, pace: float = 1) -> Report:
    """Steps, clicks, types and edits. All it types has its mark, such as 712707, which no sum imitates."""
    draw, report, mark = random.Random(number), Report(), f"7{number:02}707"
    deadline = time.monotonic() + seconds

    def type_a_sentence() -> None:
        visitor.type(f"{draw.choice(WHO)} {draw.choice(WHAT)} {mark} {draw.choice(THINGS)}.")

    def done() -> None:
        report.actions += 1
        if strangers := set(re.findall(r'[ "](7\d\d707)[ "]', visitor.seen)) - {mark}:
            report.errors.append(f"visitor {number} saw {strangers}")
        time.sleep(draw.uniform(*THINKING) / pace)

    time.sleep(draw.uniform(0, 15) / pace)
    with connected(server) as socket:
        visitor = Visitor(socket)
        visitor.open("")
        visitor.act("walkthrough", switch="touring")
        while time.monotonic() < deadline:
            choice = draw.random()
            if choice < 0.85:
                report.steps.append(visitor.act("walkthrough", move=1))
            elif choice < 0.95:
                type_a_sentence()
            else:
                page = draw.choice(["norms", "attention"])
                visitor.open(page)
                for turn in range(3):
                    done()
                    visitor.act(
                        page, **({"row": turn, "column": 0, "text": mark} if page == "norms" else {"head": turn})
                    )
                if page == "norms" and visitor.views[page]["texts"][2][0] != mark:
                    report.errors.append(f"visitor {number} lost an edit")
                done()
                visitor.open("")
            done()
    report.errors += visitor.errors
    return report


def heavy_user(server: Server, seconds: float) -> Report:
    """Once a minute, in turn: a 128-token sentence, a head sweep, or a race."""
    deadline, turn = time.monotonic() + seconds, 0
    with connected(server) as socket:
        visitor = Visitor(socket)
        visitor.open("")
        while time.monotonic() + 60 <= deadline + 1:
            started = time.monotonic()
            time.sleep(25)
            visitor.type(LONG[turn:] if turn % 3 == 0 else f"我的朋友有{turn}只猫。")
            if turn % 3 == 1:
                visitor.open("what_if", "part=rank_heads")
                assert "heads-harm" in visitor.views
            elif turn % 3 == 2:
                visitor.open("norms")
                visitor.press("Start the race")
                while "After" not in visitor.seen and time.monotonic() < started + 100:
                    time.sleep(1)
                    visitor.rerun(visitor.widgets["Stop"][1])
            visitor.open("")
            time.sleep(max(0, started + 60 - time.monotonic()))
            turn += 1
    return Report(errors=visitor.errors, actions=turn)


def p95(reports: list[Report]) -> float:
    return 1000 * quantiles([seconds for report in reports for seconds in report.steps], n=20)[-1]


def main(seconds: float) -> None:
    with serving() as server, ThreadPoolExecutor(VISITORS) as pool:
        alone = student(server, 99, 30, pace=15)  # quicker, for enough steps to rank
        print(f"alone: {len(alone.steps)} steps, 95th percentile {p95([alone]):.0f} ms", flush=True)
        running = [pool.submit(student, server, number, seconds) for number in range(VISITORS - 1)]
        running.append(pool.submit(heavy_user, server, seconds))
        memory = []
        for _ in range(10):
            time.sleep(seconds / 10)
            memory.append(round(server.megabytes()))
        reports = [each.result() for each in running]
        errors = [error for report in reports for error in report.errors] + re.findall(
            "Traceback", server.log.read_text()
        )
    steps = sorted(each for report in reports for each in report.steps)
    print(
        f"{VISITORS} visitors: {sum(report.actions for report in reports)} actions, {len(errors)} errors {errors[:5]}"
    )
    print(f"a step: 95th percentile {p95(reports):.0f} ms = {p95(reports) / p95([alone]):.1f}x (target 3x)")
    print(f"a step: median {1000 * steps[len(steps) // 2]:.0f} ms, slowest {1000 * steps[-1]:.0f} ms")
    print(f"memory in MB, at each tenth of the run: {memory} (target 1500)")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 300)
