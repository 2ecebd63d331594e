"""The course: its order, its words, and every stop with every kind of model."""

import re
from functools import cache

import pytest

from tests.screens import Screen
from tests.sentences import AWKWARD
from transformer.catalogue import LANGUAGES
from transformer.course import glossary
from transformer.course.path import CHAPTER_OF, CHAPTERS, STOPS
from transformer.course.plans import PLANS, schedule
from transformer.course.stops import SHOWN
from transformer.embed import hosting
from transformer.topics.walkthrough.walk import TOUR

RELEASED_STOPS = """
    whole tokens embedding pick waiting reach q k v scores scaled root_d weights heads by_hand concat attention_output
    maps order code positions input distance residual normalized activation norm_table norm_sentences switch_off
    decoder_tokens masked cross_k cross_weights probabilities next_word masks sampling beam forcing map context lens why
    patch rank_heads backward residuals teach replay twins cache changes check_seq2seq check_why check_attention
    check_heads check_positions check_encoder check_decoder check_meaning check_learning check_today
"""
# The fields of a block that are read on the screen.
WORDS = re.compile("text|titles?|labels?|options|header|series|rows|name|attempt|formula|pieces|remark")
NAVIGATION = ("stops", "begin", "contents", "link", "diagram", "siblings")  # they name what is still to come


@cache
def screen_at(stop, language="en"):
    return Screen("course", stop=stop, lang=language)


def words_in(value, field=""):
    """Prose, titles, formulas and labels."""
    if isinstance(value, str) and WORDS.fullmatch(field):
        yield value.replace("M_pad", "padding").replace("M_causal", "causal mask")
    elif isinstance(value, list):
        for each in value:
            yield from words_in(each, field)
    elif isinstance(value, dict) and value.get("kind") not in NAVIGATION:
        for name in value.keys() - {*NAVIGATION, *(["name"] if "index" in value else [])}:  # a tensor's name is code
            yield from words_in(value[name], name)


def leads_of(screen):
    return [block["text"] for block in screen.all("text") if block["style"] == "lead"]


def test_next_leads_through_every_stop_once_and_each_chapter_names_the_next():
    stop, visited = Screen("course")["begin"]["onward"], [STOPS[0]]
    while stop:
        visited.append(stop["stop"])
        screen = screen_at(stop["stop"])
        assert screen.problems == screen.answer["notes"] == []
        assert leads_of(screen) or visited[-1].startswith("check_"), "it must say how it follows from the last"
        stop = screen["stops"]["onward"]
        assert not stop or ("Next chapter" in stop["label"]) == visited[-1].startswith("check_")
    assert visited == STOPS == [stop for stops in CHAPTERS.values() for stop in stops]
    assert set(SHOWN) == set(STOPS)


def test_the_course_has_not_grown_and_every_released_stop_still_opens():
    assert len(STOPS) <= len(RELEASED_STOPS.split()) == 62
    opened = {stop: screen_at(stop) for stop in RELEASED_STOPS.split()}
    assert [screen.answer["notes"] for screen in opened.values()] == [[]] * 62
    moved = {stop: screen.link["stop"] for stop, screen in opened.items() if screen.link["stop"] != stop}
    assert moved == {"positions": "input", "probabilities": "next_word"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_term_is_used_before_the_stop_that_introduces_it(language):
    """Unless the stop's lead names it, with the chapter in which it comes."""
    spellings, pattern = glossary.spellings(language), re.compile(glossary.pattern(language), re.IGNORECASE)

    def terms_in(texts):
        return {spellings[each.lower()] for each in pattern.findall(" ".join(texts)) if each.lower() in spellings}

    first_used = {}
    for stop in STOPS:
        screen = screen_at(stop, language)
        for key in terms_in(words_in(screen.answer["body"])):
            chapter = list(CHAPTERS).index(CHAPTER_OF[glossary.TERMS[key].stop]) + 1
            pointing = [each for each in leads_of(screen) if re.search(f"chapter {chapter}|第 {chapter} 章", each)]
            if key not in terms_in(pointing):
                first_used.setdefault(key, stop)
    assert first_used == {key: term.stop for key, term in glossary.TERMS.items()}


def test_the_tour_shows_each_symbol_of_attention_before_it_reads_it():
    made = set()
    for stop in (key for key, step in TOUR.items() if step.in_attention):
        *operands, result = (
            each["title"] for each in screen_at(stop)["walkthrough"]["scene"]["panels"] if "title" in each
        )
        assert {re.sub(r"ᵀ|_\d", "", each) for each in operands if each[0] in "QKVAÂOC"} <= made
        made.add(result)
    assert {"A′", "A″", "Â"} < made


@pytest.mark.parametrize(
    ("any_model", "lacks"),
    [
        ("zh-en", ""),
        ("bert", "decoder_tokens masked cross_k cross_weights next_word"),
        ("qwen3", "cross_k cross_weights"),
        ("t5", "scaled"),
    ],
    indirect=["any_model"],
)
def test_a_stop_of_the_tour_shows_its_step_unless_the_model_lacks_it(any_model, monkeypatch, lacks):
    monkeypatch.setitem(hosting.OFFERED, any_model.name, any_model)
    for stop in [STOPS[0], *(each for each in STOPS[2:] if each in TOUR)]:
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
