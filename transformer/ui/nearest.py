"""A token's nearest neighbours in the embedding table, to stand beside other pictures."""

from dataclasses import replace

from transformer.analysis import neighbours
from transformer.running.run import Run
from transformer.ui import blocks, cell_explanation
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated
from transformer.ui.protocol import Bars


def nearest_bars(
    context: PageContext, run: Run, token: int, count: int, lines: list[cell_explanation.Line]
) -> blocks.Block:
    """If one is picked, its arithmetic joins `lines`."""
    say, vocabulary = context.say, context.model.vocabulary
    found = replace(context, run=run).once_a_run(neighbours.nearest_tokens, token, count)
    own, *labels = (vocabulary.label(each, [token]) for each in (token, *(other for other, _ in found)))
    picked = cell_explanation.picked_bar(context, "near", len(found))
    entries = [
        cell_explanation.bar(label, [cosine], "near", at, picked)
        for at, (label, (_, cosine)) in enumerate(zip(labels, found, strict=True))
    ]
    if picked is not None:
        cosine = neighbours.cosine_of_tokens(context.models.trace(run), token, found[picked][0])
        lines.append(cell_explanation.Line(f"cos[{isolated(own)}, {isolated(labels[picked])}]", cosine, run))
    title = say("learning.nearest", word=isolated(own))
    return Bars("neighbours", title, [say("learning.cosine")], entries, limit=1)
