"""A chapter's questions on the screen: each is asked, marked, and then shown worked out."""

from collections.abc import Iterator

from transformer.labs.bounds import require_short
from transformer.labs.marking import RIGHT, ROUGH, UNREAD, WRONG, Choice, Number
from transformer.views import blocks, controls, working
from transformer.views.blocks import Block, Blocks
from transformer.views.course.questions import attention, layers, learning, sequences
from transformer.views.course.questions.question import Asker, Question
from transformer.views.digits import number
from transformer.views.link import Link
from transformer.views.visit import Visit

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
    """An answer's name in the place ends with its run's fingerprint, so that a new sentence is asked afresh."""
    require_short(visit.trace)
    stale = [name for name in visit.place.values if name.startswith("_answer") and visit.fingerprint not in name]
    visit.place.write(**dict.fromkeys(stale))
    asked = {name: question for name, ask in ASKED[chapter].items() if (question := ask(visit))}
    cards = [blocks.group(*card(visit, name, each), style="card", key=name) for name, each in asked.items()]
    yield blocks.columns(*cards) if cards else blocks.text(visit.say("questions.none", model=visit.run.model), "notice")


def card(visit: Visit, name: str, question: Question) -> Iterator[Block | None]:
    say, place, answer = visit.say, visit.place, question.answer
    field = f"_answer-{name}-{visit.fingerprint}"
    yield blocks.text(say(f"questions.{name}", **question.values))
    yield question.given
    yield from entry(visit, field, answer)

    handed_in = f"{field}-checked" if isinstance(answer, Choice) and answer.several else field
    if visit.actions_to(field):
        place.write(**{handed_in: place.get(field) or "none"})
    verdict = answer.mark(place.get(handed_in)) if place.get(handed_in).strip() else None
    is_shown = verdict == RIGHT or place.flag(f"{field}-shown")
    if verdict == RIGHT:
        yield blocks.text(say("questions.right"), "right")
    elif verdict and not (is_shown and verdict == WRONG):
        key = f"questions.{verdict}" if verdict in (WRONG, UNREAD, ROUGH) else f"questions.mistake_{verdict}"
        yield blocks.text(say(key), "problem")
    if is_shown:
        yield blocks.text(say(f"questions.{name}_why", answer=in_words(visit, answer), **question.values))
        yield question.picture
        yield working.working(visit, question.arithmetic) if question.arithmetic else None
    elif verdict:
        yield blocks.button(say("questions.show"), {f"{field}-shown": True})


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
