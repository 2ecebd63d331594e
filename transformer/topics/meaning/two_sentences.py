"""One word in two sentences: the same vector at first, and how far apart after each sublayer."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from transformer.analysis import neighbours as lab
from transformer.text.vocabulary import Tokens
from transformer.topics.meaning.word_map import has_learned, words_of
from transformer.ui import blocks, cell_explanation, controls, figures
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated
from transformer.ui.page import first_stack, model_output, see_in_walkthrough, stream_label

CHINESE = ("我花了十块钱。", "这朵花很美。")
ENGLISH = ("We sat on the river bank.", "I put my money in a bank.")


def two_sentences(context: PageContext) -> Iterator[Block | None]:
    say, model, stack = context.say, context.model, first_stack(context)
    usual = (
        CHINESE
        if model.vocabulary.tokenizer.token_to_id("朵")
        else ENGLISH
        if model.trained
        else ("我有一只猫。", "猫。")
    )
    boxes = [
        controls.textbox(context.params, name, say(f"meaning.{name}_sentence"), text, clears=["shared"])
        for name, text in zip(("first", "second"), usual, strict=True)
    ]
    yield blocks.row(
        *(box.block for box in boxes), blocks.button(say("meaning.use_mine"), {"first": context.run.text}), key="inline"
    )
    runs = [replace(context.run.free(), text=box.value) for box in boxes]
    traces = [context.models.trace(run) for run in runs]
    read = [each.transcript.source or each.transcript.target[: each.transcript.given] for each in traces]
    shared = [token for token in dict.fromkeys(words_of(read[0])) if token in read[1].ids]
    if not shared:
        yield blocks.text(
            say("meaning.nothing_shared", first=" | ".join(read[0].labels), second=" | ".join(read[1].labels)), "notice"
        )
        return
    labels = [read[0].labels[read[0].ids.index(token)] for token in shared]
    chosen, picker = controls.token_picker(context.params, "shared", say("meaning.shared"), labels, len(shared) - 1)
    positions = [each.ids.index(shared[chosen]) for each in read]

    steps = [f"{stack}.embedding", *traces[0].stream(stack)]
    cosines = [lab.cosines(traces[0][step][:, positions[0]], traces[1][step][0, positions[1]]).item() for step in steps]
    names = pd.Index([stream_label(context, traces[0].address(step)) for step in steps], name=say("meaning.after"))
    word, numbers = isolated(labels[chosen]), pd.DataFrame({"cos": cosines}, names)
    chart = figures.curves(
        "apart",
        say("meaning.apart", word=word),
        numbers,
        "cos",
        tag="apart",
        height=360,
        showlegend=False,
        margin={"t": 34},
    )
    words = blocks.group(
        picker,
        blocks.text(say("meaning.apart_result", word=word, placed=cosines[1], last=cosines[-1]), "notice"),
        *(
            model_output(context, run.text, trace.output)
            for run, trace in zip(runs, traces, strict=True)
            if trace.output
        ),
        blocks.text(say(explanation(context, read, positions))),
        see_in_walkthrough(context, steps[-1], runs[0], cell=(0, positions[0], 0)),
    )
    yield blocks.columns(words, chart, widths=(2, 3))
    lines = []
    if cell := cell_explanation.picked(context, "apart", numbers.shape):
        vectors = [
            lab.vector(trace, steps[cell[0]], (0, at, None)) for trace, at in zip(traces, positions, strict=True)
        ]
        lines = [cell_explanation.Line(f"cos[{names[cell[0]]}]", lab.cosine(*vectors))]
    yield cell_explanation.working(context, lines)


def explanation(context: PageContext, read: list[Tokens], positions: list[int]) -> str:
    """Under a causal mask, a token sees only what is before it."""
    causal = not context.model.config.encoder_layers
    seen = [each.ids[: at + 1] if causal else each.ids for each, at in zip(read, positions, strict=True)]
    if seen[0] == seen[1]:
        return "meaning.apart_same_start" if causal else "meaning.apart_same"
    return "meaning.apart_text" if has_learned(context) else "meaning.apart_untrained"
