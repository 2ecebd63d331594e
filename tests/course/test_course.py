"""The course: its order, its words, and every stop with every kind of model."""

import re

import pytest

from tests.screens import Screen
from tests.sentences import AWKWARD
from transformer.catalogue import LANGUAGES
from transformer.course import glossary
from transformer.course.path import CHAPTERS, STOPS
from transformer.course.plans import PLANS, schedule
from transformer.course.stops import SHOWN
from transformer.embed import hosting
from transformer.topics.walkthrough.walk import TOUR


def words_of(screen):
    """All the prose below the bar."""
    found = []
    for block in screen.blocks[screen.blocks.index(screen.answer["body"]) :]:
        if block["kind"] in ("text", "heading"):
            found.append(block["text"])
        elif block["kind"] == "walkthrough":
            found += [block["scene"]["title"], block["scene"]["text"], block["attempt"]]
    return " ".join(found)


def test_next_leads_through_every_stop_once_and_each_chapter_names_the_next():
    stop, visited = Screen("course")["begin"]["onward"], [STOPS[0]]
    while stop:
        visited.append(stop["stop"])
        screen = Screen("course", stop=stop["stop"])
        assert screen.problems == screen.answer["notes"] == []
        stop = screen["stops"]["onward"]
        assert not stop or ("Next chapter" in stop["label"]) == visited[-1].startswith("check_")
    assert visited == STOPS == [stop for stops in CHAPTERS.values() for stop in stops]
    assert set(SHOWN) == set(STOPS) > set(TOUR)


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_term_is_used_before_the_stop_that_introduces_it(language):
    spellings, pattern = glossary.spellings(language), re.compile(glossary.pattern(language), re.IGNORECASE)
    first_used = {}
    for stop in STOPS:
        for found in pattern.findall(words_of(Screen("course", stop=stop, lang=language))):
            first_used.setdefault(spellings.get(found.lower()), stop)
    early = {
        key: first_used[key]
        for key, term in glossary.TERMS.items()
        if STOPS.index(first_used.get(key, term.stop)) < STOPS.index(term.stop)
    }
    assert early == {}
    assert len(first_used) > 40


def test_the_tour_shows_each_symbol_of_attention_before_it_reads_it():
    made = set()
    for stop in (key for key, step in TOUR.items() if step.in_attention):
        *operands, result = (
            each["title"] for each in Screen("course", stop=stop)["walkthrough"]["scene"]["panels"] if "title" in each
        )
        assert {re.sub(r"ᵀ|_\d", "", each) for each in operands if each[0] in "QKVAÂOC"} <= made
        made.add(result)
    assert {"A′", "A″", "Â"} < made


@pytest.mark.parametrize(
    ("any_model", "lacks"),
    [
        ("zh-en", ""),
        ("bert", "decoder_tokens masked cross_k cross_weights next_word"),
        ("qwen3", "positions cross_k cross_weights"),
        ("t5", "positions scaled"),
    ],
    indirect=["any_model"],
)
def test_a_stop_of_the_tour_shows_its_step_unless_the_model_lacks_it(any_model, monkeypatch, lacks):
    monkeypatch.setitem(hosting.OFFERED, any_model.name, any_model)
    for stop in [STOPS[0], *TOUR]:
        screen = Screen("course", stop=stop, model=any_model.name, text=AWKWARD["one character"])
        assert screen.answer["notes"] == screen.problems == []
        is_shown, is_lacking = bool(screen.all("walkthrough") or screen.all("whole")), stop in lacks.split()
        assert (is_shown, "has no such step" in screen.words) == (not is_lacking, is_lacking), stop


def test_the_first_screen_draws_real_attention_and_a_click_works_it_out(model):
    screen = Screen("course", text="Do you like dogs?", why="link,1,2")
    trace = model.run("Do you like dogs?")
    assert (screen["whole"]["keys"], screen["whole"]["queries"]) == (
        trace.source_tokens,
        trace.transcript.following.labels,
    )
    (line,) = screen["working"]["lines"]
    operand = next(piece for piece in line["pieces"] if isinstance(piece, dict) and "name" in piece)
    weights = trace[operand["name"].replace("masked", "weights")]
    assert ".cross_attention." in operand["name"]
    assert float(line["value"]) == pytest.approx(weights[0, operand["index"][1], 1, 2].item(), rel=0.01)


def test_every_stop_leads_to_every_chapter():
    chapters = Screen("course", stop="q")["stops"]["chapters"]
    assert [chapter["stops"] for chapter in chapters] == [list(each) for each in CHAPTERS.values()]


def test_the_glossary_has_the_symbols_of_the_courses():
    symbols = " ".join(term["symbols"] for term in glossary.entries("zh")["terms"].values())
    assert all(each in symbols for each in ("xⁱ", "aⁱ", "qⁱ", "bⁱ", "I =", "Â"))
    assert {term.stop for term in glossary.TERMS.values()} < set(STOPS)


@pytest.mark.parametrize("minutes", PLANS)
def test_a_plan_fills_its_time_with_stops_of_the_course(minutes):
    _, _, ends, stops = zip(*schedule(minutes), strict=True)
    assert ends[-1] == minutes
    assert {stop for each in stops for stop in each} < set(STOPS)
