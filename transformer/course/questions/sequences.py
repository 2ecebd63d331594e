"""Questions on Seq2Seq, on RNNs and CNNs, and on positions."""

import math
from functools import partial

from transformer.analysis import positions
from transformer.analysis.heads import clearest_head
from transformer.course.questions import nudges_math
from transformer.course.questions.marking import Choice, Number
from transformer.course.questions.question import MOST_OPTIONS, Question, few, labels_along, middle, movers, which_move
from transformer.course.whole import link_line, strongest_link
from transformer.model.positions import BASE
from transformer.topics.positions.sections import reorderings
from transformer.trace.address import attention_step
from transformer.ui import cell_explanation
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated, number
from transformer.ui.page import first_stack
from transformer.ui.protocol import Bar, Bars


def runs(context: PageContext) -> Question | None:
    transcript = context.trace.transcript
    written = transcript.following.labels[transcript.given - 1 :]
    if not transcript.finished or len(written) < 2:
        return None
    listed = " ".join(f"“{isolated(label)}”" for label in written[:-1])
    mistakes = {"end_token": len(written) - 1, "all_at_once": 1}
    return Question({"tokens": listed, "end": written[-1]}, Number(len(written), mistakes))


def looks(context: PageContext) -> Question | None:
    trace = context.trace
    head = context.once_a_run(clearest_head)
    if head.kind != "cross":
        return None
    name, query = attention_step(head.kind, head.layer), strongest_link(trace, head)[0]
    weights, keys = trace[name][0, head.head, query], labels_along(context, name, "key")
    key = int(weights.argmax())
    options = {at: keys[at] for at in few(len(keys), key)}
    entries = [Bar(label, [weights[at].item()]) for at, label in options.items()]
    return Question(
        {"written": isolated(trace.transcript.following_labels[query])},
        Choice(options, frozenset([key])),
        picture=Bars("looks", context.say("browser.given"), [context.say("questions.share")], entries, limit=1),
        arithmetic=[link_line(context, head, query, key)],
    )


def layer_moves(kind: str, context: PageContext) -> Question | None:
    step = f"{first_stack(context)}.embedding"
    labels = labels_along(context, step)
    changed, count = middle(labels), min(len(labels), MOST_OPTIONS)
    sizes = context.once_a_run(nudges_math.change_by_layer, step, count, changed)
    later = range(changed, count)
    rules = {"rnn": later, "cnn": range(changed - 1, changed + 2), "attention": range(count)}
    looking_back = {"cnn": later[:3], "attention": later}  # as these two do at first, at the stop before
    mistakes = {"one_way": frozenset(looking_back[kind])} if kind in looking_back else {}
    mistakes |= {f"as_{name}": movers(each) for name, each in sizes.items() if name != kind}
    return which_move(context, labels, sizes[kind], changed, rules[kind], **mistakes)


rnn_moves, cnn_moves, attention_moves = (partial(layer_moves, kind) for kind in ("rnn", "cnn", "attention"))


def code_cell(context: PageContext) -> Question:
    labels, width = labels_along(context, f"{first_stack(context)}.embedding"), context.model.config.d_model
    position, feature = max(middle(labels), 1), 2
    expression = positions.encoding(position + 1, width, BASE).explain("positions", (0, position, feature)).expression
    angle = position / BASE ** (feature / width)
    return Question(
        {"position": position, "feature": feature, "width": width, "base": int(BASE)},
        Number(expression.value, {"degrees": math.sin(math.radians(angle)), "cosine": math.cos(angle)}),
        arithmetic=[cell_explanation.Line(f"T[{position}, {feature}]", expression)],
    )


def swapped(context: PageContext) -> Question | None:
    model, ids = context.model, context.trace.source_ids
    other = next((at for at in range(1, len(ids) - 1) if ids[at] != ids[0]), None)
    if other is None:
        return None
    order = tuple({0: other, other: 0}.get(at, at) for at in range(len(ids)))
    moved = context.once(reorderings, model, tuple(ids), order)["off"]
    largest, labels = moved.change.abs().max().item(), labels_along(context, "encoder.embedding")
    if largest >= positions.ROUNDING:
        return None
    options = {0: context.say("questions.same_vectors"), 1: context.say("questions.other_vectors")}
    values = {"first": labels[0], "second": labels[other], "largest": number(round(largest, 3))}
    return Question(values, Choice(options, frozenset([0])))
