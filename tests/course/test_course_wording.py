"""What the course says is true of the run on the screen, whatever that run is."""

import math
import re

import pytest

from tests.screens import Screen
from transformer.catalogue import ENTRIES
from transformer.course.path import CHAPTERS

CATALOGUES = ("course.", "questions.", "glossary.", "plans.", "positions.", "why.", "today.", "worksheet.")


def said(**link):
    """The first screen, and every question with its answer shown."""
    words = []
    for stop in ["whole", *(stops[-1] for stops in CHAPTERS.values())]:
        screen = Screen("course", stop=stop, **link)
        fields = [block["key"] for block in screen.blocks if block.get("key", "").startswith("_answer")]
        screen = screen.then(**{f"{field}-shown": "on" for field in fields})
        body = screen.blocks[screen.blocks.index(screen.answer["body"]) :]
        words += [each for block in body for each in [block.get("text", ""), *block.get("titles", [])]]
    return " ".join(words)


@pytest.fixture(scope="module")
def usually():
    return said()


@pytest.mark.parametrize(
    ("link", "untrue"),
    [
        ({"target": "I own a small cat."}, ["decoder writes “", "about to write", "To write “", "Decoder: writes"]),
        ({"model": "pocket"}, ["it learned that"]),
        ({"snapshot": 0}, ["it learned that"]),
        ({"model": "pocket-llama"}, ["Your sentence has", "it learned that"]),
    ],
    ids=["own translation", "untrained", "before training", "no encoder"],
)
def test_what_is_usually_said_is_not_said_of_a_run_that_makes_it_untrue(usually, link, untrue):
    words = said(**link)
    assert [(each in usually, each in words) for each in untrue] == [(True, False)] * len(untrue)


def test_nothing_is_placed_on_the_left_or_right():
    """A phone stacks what a wide screen puts side by side."""
    sides = re.compile(r"\bleft(?! out)\b|\b(on|to|at) the right\b(?! token| word)|左|右")
    ours = {key: entry for key, entry in ENTRIES.items() if key.startswith(CATALOGUES)}
    assert len(ours) > 400
    assert [key for key, entry in ours.items() if sides.search(" ".join(entry.values()))] == []


@pytest.mark.parametrize(("pair", "offset", "base"), [(2, 2, 10_000), (0, 7, 10), (15, 1, 100_000)])
def test_a_turn_is_one_angle(pair, offset, base):
    words = Screen("course", stop="distance", code_pair=pair, code_offset=offset, code_base=base).words
    (angle,) = re.findall(rf"turns pair {pair} by (\S+) radians", words.replace("−", "-"))
    assert float(angle) == pytest.approx(offset / base ** (2 * pair / 32) % math.tau, rel=1e-3)


@pytest.mark.parametrize(("d", "stalls"), [(1, False), (4, False), (64, True)])
def test_learning_is_said_to_stall_only_beside_a_small_gradient(d, stalls):
    assert ("learning stalls" in Screen("why_attention", part="root_d", root_d=d).words) == stalls


@pytest.mark.parametrize(
    ("text", "differ"), [("Tom loves Mary.", True), ("他每天早上都喝两杯咖啡，然后去上班。" * 6, False)]
)
def test_the_moral_of_a_swap_is_read_from_its_table(text, differ):
    screen = Screen("positions", part="order", text=text)
    (_, on, off), (_, swapped_on, swapped_off) = screen.all("table")[0]["rows"]
    assert (on != swapped_on, off) == (differ, swapped_off)
    assert ("give different outputs" in screen.words, "changes nothing" in screen.words) == (differ, not differ)
