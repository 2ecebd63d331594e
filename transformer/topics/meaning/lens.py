"""The model's guess after each sublayer."""

from collections.abc import Iterator

import torch

from transformer.analysis.bounds import require_short
from transformer.running.attribution import explained_tokens
from transformer.topics.meaning.outputs import output_picker
from transformer.trace.trace import Trace
from transformer.ui import blocks, cell_explanation
from transformer.ui.blocks import Block
from transformer.ui.candidates import guess_in_digits
from transformer.ui.context import PageContext
from transformer.ui.digits import Writer, isolated
from transformer.ui.page import see_in_walkthrough, stream_label
from transformer.ui.panel import Axis, Panel
from transformer.ui.protocol import Bars


def likeliest(trace: Trace) -> tuple[list[list[int]], list[list[str]], list[list[float]]]:
    return trace.lens().likeliest()


def climb(trace: Trace, position: int, token: int) -> list[float]:
    """One token's probability after each step."""
    return [trace.probe(name, position)["probabilities"][0, 0, token].nan_to_num().item() for name in trace.lens()]


def lens(context: PageContext) -> Iterator[Block]:
    context.model.require_output()
    say, trace, vocabulary = context.say, context.trace, context.model.vocabulary.outputs
    require_short(trace)
    steps, (tokens, words, chances) = list(trace.lens())[::-1], context.once_a_run(likeliest)
    names = [stream_label(context, trace.address(step)) for step in steps]
    columns = Axis.of(
        say("meaning.after_reading" if trace.target_ids else "browser.token"),
        (trace.target_tokens or trace.source_tokens)[: len(tokens[0])],
    )
    grid = Panel(
        say("meaning.lens_title"),
        torch.tensor(chances),
        Axis.of(say("meaning.after"), names),
        columns,
        "weights",
        limit=1,
        words=words,
    )
    grid = cell_explanation.pickable(context, "guess", grid)

    position, picker = output_picker(context, "climb")
    final = explained_tokens(trace)[position]
    word = vocabulary.label(final, trace.target_ids[: position + 1])
    rise = context.once_a_run(climb, position, final)[::-1]
    picked = cell_explanation.picked_bar(context, "climb", len(steps))
    entries = [cell_explanation.bar(name, [rise[at]], "climb", at, picked) for at, name in enumerate(names)]
    settled = next((at for at, row in enumerate(tokens) if row[position] != final), len(steps)) - 1
    if settled >= 0:
        result = say("meaning.lens_result", word=isolated(word), step=names[settled], then=rise[settled], last=rise[0])
    else:
        likelier = {"best": isolated(words[0][position]), "chance": chances[0][position]}
        result = say("meaning.lens_not_chosen", word=isolated(word), last=rise[0], **likelier)
    yield blocks.text(result, "notice")
    bars = Bars(
        "climb-bars",
        say("meaning.climb", word=isolated(word)),
        [say("browser.probability")],
        entries,
        limit=1,
    )
    text, read = say("meaning.lens_text"), trace.target_ids or trace.source_ids
    repeats = sum(guess == token for guess, token in zip(tokens[-1], read, strict=False))
    if repeats > len(read) / 2 and not context.model.config.classes:
        text += " " + say("meaning.lens_repeats", count=repeats, total=len(read))
    yield blocks.columns(
        blocks.group(blocks.panels("lens", [grid], max(300, 22 * len(steps))), blocks.text(text)),
        blocks.group(picker, bars),
        widths=(5, 3),
    )
    row, at = grid.index if grid.result else (picked or 0, position)
    yield see_in_walkthrough(context, steps[row], cell=(0, at, 0))
    shown = cell_explanation.working(context, [])
    if grid.result or picked is not None:
        token, label = (tokens[row][at], words[row][at]) if grid.result else (final, word)
        writer = Writer(trace, context.language, shown.whole)
        shown.lines = guess_in_digits(trace.probe(steps[row], at), token, label, writer)
    yield shown
