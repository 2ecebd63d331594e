"""A class on one server on loopback for five minutes. Arguments: seconds, visitors."""

import gc
import random
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from statistics import median, quantiles

import transformer
from benchmarks.harness import Server, serving
from benchmarks.interaction import LONG
from benchmarks.visitor import Sighting, Visitor, foreign

TEACHERS = 10
STEPS_A_MODEL = 10
THINKING = (2.0, 6.0)  # seconds between one person's actions
WHO, WHAT = ("I", "We", "They", "You"), ("have", "want", "bought", "saw", "need", "sold")
THINGS = ("cats", "books", "apples", "cars", "pens", "eggs")


@dataclass
class Report:
    sightings: set[Sighting]
    steps: list[float] = field(default_factory=list)
    sentences: list[float] = field(default_factory=list)
    lessons: list[float] = field(default_factory=list)
    actions: int = 0


def student(server: Server, number: int, seconds: float, pace: float = 1) -> Report:
    """Steps, types, opens heads and edits. Its own number is in all that it types."""
    draw, deadline = random.Random(number), time.monotonic() + seconds

    def sentence() -> str:
        return f"{draw.choice(WHO)} {draw.choice(WHAT)} {100 + number} {draw.choice(THINGS)}."

    def think() -> None:
        report.actions += 1
        time.sleep(draw.uniform(*THINKING) / pace)

    visitor = Visitor(server.port, sentence())
    report = Report(visitor.sightings)
    time.sleep(draw.uniform(0, 30) / pace)
    with visitor:
        visitor.do(page="walkthrough", tour="off")
        while time.monotonic() < deadline:
            think()
            choice = draw.random()
            if choice < 0.85:
                report.steps.append(visitor.do({"do": "move", "by": 1, "to": "walkthrough"}))
            elif choice < 0.95:
                visitor.text = sentence()
                report.sentences.append(visitor.do())
            else:
                page = draw.choice(["norms", "attention"])
                visitor.do(page=page)
                for turn in range(3):
                    think()
                    edit = {"do": "edit_cell", "row": turn, "column": 0, "text": str(number)}
                    opening = {"do": "open_head", "kind": "cross", "layer": 0, "head": turn}
                    visitor.do({"to": page} | (edit if page == "norms" else opening))
                if page == "norms" and [row[0] for row in visitor.block(page)["texts"][:3]] != [str(number)] * 3:
                    raise RuntimeError(f"visitor {number} was shown another table")
                think()
                visitor.do(page="walkthrough")
    return report


def teacher(server: Server, number: int, seconds: float) -> Report:
    """Teaches a pair with its own number in it, a step at a time, and then starts again with another."""
    draw, deadline = random.Random(number), time.monotonic() + seconds
    visitor = Visitor(server.port, "")
    report = Report(visitor.sightings)
    time.sleep(draw.uniform(0, 30))
    with visitor:
        while time.monotonic() < deadline:
            if report.actions % STEPS_A_MODEL == 0:
                visitor.text = f"{draw.choice(WHO)} {draw.choice(WHAT)} {100 + number} {draw.choice(THINGS)}."
                visitor.run = {"target": f"这里有{100 + number}个。"}
                visitor.do(page="learning", part="teach")
            time.sleep(draw.uniform(*THINKING))
            started = time.perf_counter()
            visitor.do({"do": "teach"})
            visitor.finish()
            report.lessons.append(time.perf_counter() - started)
            report.actions += 1
            if str(100 + number) not in re.sub(
                "[^0-9]", "", "".join(bar["label"] for bar in visitor.block("bars")["bars"])
            ):
                raise RuntimeError(f"visitor {number} was shown another's lesson")
    return report


def heavy_user(server: Server, seconds: float) -> Report:
    """Once a minute, in turn: a 128-token sentence, a head sweep, or a race."""
    visitor, turns = Visitor(server.port, ""), int(seconds // 60)
    with visitor:
        for turn in range(turns):
            started = time.monotonic()
            time.sleep(25)
            visitor.text = LONG[turn:] if turn % 3 == 0 else f"我的朋友有{turn}只猫。"
            visitor.do(page="walkthrough")
            if turn % 3 == 1:
                visitor.do(page="what_if", part="rank_heads")
            elif turn % 3 == 2:
                visitor.do(page="norms", race="400", race_seed=str(turn), _raced="0")
            visitor.finish()
            time.sleep(max(0, started + 60 - time.monotonic()))
    return Report(visitor.sightings, actions=turns)


def spread(*each_visitors: list[float]) -> str:
    times = [1000 * seconds for own in each_visitors for seconds in own]
    return f"median {median(times):.0f} ms, 95% within {quantiles(times, n=20)[-1]:.0f} ms, slowest {max(times):.0f} ms"


def main(seconds: int = 300, visitors: int = 150) -> int:
    gc.freeze()  # or the visitors' own pauses would be counted as the server's
    with serving() as server, ThreadPoolExecutor(visitors) as pool:
        alone = student(server, visitors, 40, pace=15)  # quicker, for enough steps to rank
        print(f"a step, alone: {spread(alone.steps)}", flush=True)
        running = [
            pool.submit(teacher if each < TEACHERS else student, server, each, seconds) for each in range(visitors - 1)
        ]
        running.append(pool.submit(heavy_user, server, seconds))
        memory = []
        for _ in range(10):
            time.sleep(seconds / 10)
            memory.append(round(server.megabytes()))
        errors: list[object] = [each.exception() for each in running if each.exception()]
        errors += ["a traceback in the server's log"] * server.log.read_text().count("Traceback")
    reports = [each.result() for each in running if not each.exception()]
    sightings = alone.sightings.union(*(report.sightings for report in reports))
    errors += foreign(sightings, transformer.load())

    actions = sum(report.actions for report in reports)
    print(f"{visitors} visitors: {actions} actions, {len(sightings)} token rows, {len(errors)} errors {errors[:5]}")
    print(f"a step: {spread(*(report.steps for report in reports))} (target: 95% within 250 ms)")
    print(f"a new sentence: {spread(*(report.sentences for report in reports))}")
    print(f"a training step: {spread(*(report.lessons for report in reports))}")
    print(f"memory in MB, at each tenth of the run: {memory} (target 2000)")
    return bool(errors)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
