"""A chapter's questions on the screen: each is asked, marked, and then shown worked out."""

from collections.abc import Iterator
from dataclasses import replace

from transformer.labs.bounds import require_short
from transformer.labs.marking import RIGHT, ROUGH, UNREAD, WRONG, Choice, Number
from transformer.views import blocks, controls, working
from transformer.views.blocks import Block, Blocks
from transformer.views.course.questions import attention, layers, learning, sequences
from transformer.views.course.questions.question import Asker, Question
from transformer.views.digits import number
from transformer.views.link import Link
from transformer.views.visit import Visit
from transformer.views.wording import say_of_run

ANSWER = "_answer"
MOST_KEPT = 120  # values of the place, for questions that are not on the screen

ASKED: dict[str, dict[str, Asker]] = {
    chapter: {name: getattr(module, name) for name in names.split()}
    for chapter, (module, names) in {
        "seq2seq": (sequences, "looks runs"),
        "why": (sequences, "rnn_moves cnn_moves attention_moves"),
        "attention": (attention, "scaled favoured softmax"),
        "heads": (attention, "weight_count heads_move blended"),
        "positions": (sequences, "swapped code_cell"),
        "encoder": (layers, "layer_norm batch_moves feed_forward_moves"),
        "decoder": (attention, "masked_weight masked_moves cross_keys"),
        "meaning": (learning, "nearest cosine"),
        "learning": (learning, "loss logit_gradient descent"),
        "today": (layers, "cache_moves cache_size rms_norm"),
    }.items()
}


def questions(chapter: str, visit: Visit) -> Blocks:
    require_short(visit.trace)
    cards, fields = [], []
    for name, ask in ASKED[chapter].items():
        if in_english := ask(replace(visit, language="en")):
            fields.append(field := f"{ANSWER}-{name}-{in_english.digest}")
            question = in_english if visit.language == "en" else ask(visit) or in_english
            cards.append(blocks.group(*card(visit, name, question, field), style="card", key=name))
    forget_oldest(visit.place, fields)
    yield blocks.columns(*cards) if cards else blocks.text(visit.say("questions.none", model=visit.run.model), "notice")


def forget_oldest(place: Link, on_screen: list[str]) -> None:
    """Answers about other sentences stay in the place, up to a limit, for when those sentences return."""
    others = [name for name in place.values if name.startswith(ANSWER) and not name.startswith(tuple(on_screen))]
    place.write(**dict.fromkeys(others[:-MOST_KEPT]))


def card(visit: Visit, name: str, question: Question, field: str) -> Iterator[Block | None]:
    """`field` is the name of its answer in the place."""
    say, answer = visit.say, question.answer
    yield blocks.text(say_of_run(visit, f"questions.{name}", **question.values))
    yield question.given
    yield from entry(visit, field, answer)

    verdict = verdict_on(visit, field, answer)
    is_shown = verdict == RIGHT or visit.place.flag(f"{field}-shown")
    if verdict == RIGHT:
        yield blocks.text(say("questions.right"), "right")
    elif verdict and not (is_shown and verdict == WRONG):
        key = f"questions.{verdict}" if verdict in (WRONG, UNREAD, ROUGH) else f"questions.mistake_{verdict}"
        yield blocks.text(say(key), "problem")
    if is_shown:
        yield blocks.text(say_of_run(visit, f"questions.{name}_why", answer=in_words(visit, answer), **question.values))
        yield question.picture
        yield working.working(visit, question.arithmetic) if question.arithmetic else None
    elif verdict:
        yield blocks.button(say("questions.show"), {f"{field}-shown": True})


def verdict_on(visit: Visit, field: str, answer: Number | Choice) -> str | None:
    """Always of what is entered now. Ticks have one only while they are the ticks that were checked."""
    place, entered = visit.place, visit.place.get(field)
    if not (isinstance(answer, Choice) and answer.several):
        return answer.mark(entered) if entered.strip() else None
    ticked = ",".join(sorted(entered.split(","))) or "none"
    if visit.actions_to(field):
        place.write(**{f"{field}-checked": ticked})
    return answer.mark(entered) if place.get(f"{field}-checked") == ticked else None


def entry(visit: Visit, field: str, answer: Number | Choice) -> Blocks:
    label = visit.say("questions.your_answer")
    if isinstance(answer, Number):
        yield controls.textbox(visit.place, field, label, bare=True, placeholder=visit.say("questions.type")).block
        return
    options = {str(option): words for option, words in answer.options.items()}
    if answer.several:
        yield controls.checklist(field, options, visit.place.choices(field, list(options)))
        yield blocks.button(visit.say("questions.check"), action={"to": field})
    else:
        yield controls.tabs(Link(), field, label, options).block | {"value": visit.place.get(field)}


def in_words(visit: Visit, answer: Number | Choice) -> str:
    if isinstance(answer, Number):
        return number(answer.right)
    return " ".join(f"“{answer.options[each]}”" for each in sorted(answer.right)) or visit.say("norms.no_change")
