"""A chapter's questions on the screen: each is asked, marked, and then shown worked out."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from transformer.analysis.bounds import require_short
from transformer.course.hand_in.protocol import HandIn
from transformer.course.questions import attention, layers, learning, sequences
from transformer.course.questions.marking import RIGHT, ROUGH, UNREAD, WRONG, Choice, Number
from transformer.course.questions.question import Asker, Question
from transformer.ui import blocks, cell_explanation, controls
from transformer.ui.blocks import Block, Blocks
from transformer.ui.caveats import say_of_run
from transformer.ui.context import PageContext
from transformer.ui.digits import number
from transformer.ui.protocol import Button, Nudge, Tabs
from transformer.ui.url_state import UrlState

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
        "encoder": (layers, "layer_norm batch_moves shared_mean feed_forward_moves"),
        "decoder": (attention, "masked_weight masked_moves cross_keys"),
        "meaning": (learning, "nearest cosine"),
        "learning": (learning, "loss logit_gradient descent"),
        "today": (layers, "cache_moves cache_size rms_norm"),
    }.items()
}


def questions(chapter: str, context: PageContext) -> Blocks:
    return question_cards(context, ASKED[chapter])


def question_cards(context: PageContext, askers: Mapping[str, Asker]) -> Blocks:
    require_short(context.trace)
    cards, fields = [], []
    for name, ask in askers.items():
        if in_english := ask(replace(context, language="en")):
            fields.append(field := f"{ANSWER}-{name}-{in_english.digest}")
            question = in_english if context.language == "en" else ask(context) or in_english
            cards.append(blocks.group(*card(context, name, question, field), style="card", key=name))
    forget_oldest(context.params, fields)
    yield (
        blocks.columns(*cards)
        if cards
        else blocks.text(context.say("questions.none", model=context.run.model), "notice")
    )
    yield HandIn()


def forget_oldest(params: UrlState, on_screen: list[str]) -> None:
    """Answers about other sentences stay in the place, up to a limit, for when those sentences return."""
    others = [name for name in params.values if name.startswith(ANSWER) and not name.startswith(tuple(on_screen))]
    params.write(**dict.fromkeys(others[:-MOST_KEPT]))


def card(context: PageContext, name: str, question: Question, field: str) -> Iterator[Block | None]:
    """`field` is the name of its answer in the place."""
    say, answer = context.say, question.answer
    yield blocks.text(say_of_run(context, f"questions.{name}", **question.values))
    yield question.given
    yield from entry(context, field, answer)

    verdict = verdict_on(context, field, answer)
    if verdict not in (None, UNREAD):  # the browser keeps the first and the last of these, to hand in
        context.params.write(**{f"{field}-marked": context.params.get(field)})
    is_shown = verdict == RIGHT or context.params.flag(f"{field}-shown")
    if verdict == RIGHT:
        yield blocks.text(say("questions.right"), "right")
    elif verdict and not (is_shown and verdict == WRONG):
        key = f"questions.{verdict}" if verdict in (WRONG, UNREAD, ROUGH) else f"questions.mistake_{verdict}"
        yield blocks.text(say(key), "problem")
    if is_shown:
        yield blocks.text(
            say_of_run(context, f"questions.{name}_why", answer=in_words(context, answer), **question.values)
        )
        yield question.picture
        yield cell_explanation.working(context, question.arithmetic) if question.arithmetic else None
    elif verdict:
        yield blocks.button(say("questions.show"), {f"{field}-shown": True})


def verdict_on(context: PageContext, field: str, answer: Number | Choice) -> str | None:
    """Always of what is entered now. Ticks have one only while they are the ticks that were checked."""
    params, entered = context.params, context.params.get(field)
    if not (isinstance(answer, Choice) and answer.several):
        return answer.mark(entered) if entered.strip() else None
    ticked = ",".join(sorted(entered.split(","))) or "none"
    if context.actions_to(field):
        params.write(**{f"{field}-checked": ticked})
    return answer.mark(entered) if params.get(f"{field}-checked") == ticked else None


def entry(context: PageContext, field: str, answer: Number | Choice) -> Blocks:
    label = context.say("questions.your_answer")
    if isinstance(answer, Number):
        yield controls.textbox(context.params, field, label, bare=True, placeholder=context.say("questions.type")).block
        return
    options = {str(option): words for option, words in answer.options.items()}
    if answer.several:
        yield controls.checklist(field, options, context.params.choices(field, list(options)))
        yield Button(context.say("questions.check"), action=Nudge(to=field))
    else:
        yield Tabs(field, label, context.params.get(field), options=list(options.items()))


def in_words(context: PageContext, answer: Number | Choice) -> str:
    if isinstance(answer, Number):
        return number(answer.right)
    return " ".join(f"“{answer.options[each]}”" for each in sorted(answer.right)) or context.say("norms.no_change")
