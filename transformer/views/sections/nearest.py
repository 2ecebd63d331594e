"""A token's nearest neighbours in the embedding table, to stand beside other pictures."""

from dataclasses import replace

from transformer.labs import neighbours
from transformer.running.run import Run
from transformer.views import blocks, working
from transformer.views.digits import isolated
from transformer.views.visit import Visit


def nearest_bars(visit: Visit, run: Run, token: int, count: int, lines: list[working.Line]) -> blocks.Block:
    """If one is picked, its arithmetic joins `lines`."""
    say, vocabulary = visit.say, visit.model.vocabulary
    found = replace(visit, run=run).once_a_run(neighbours.nearest_tokens, token, count)
    own, *labels = (vocabulary.label(each, [token]) for each in (token, *(other for other, _ in found)))
    picked = working.picked_bar(visit, "near", len(found))
    entries = [
        {"label": label, "values": [cosine]} | working.bar("near", at, picked)
        for at, (label, (_, cosine)) in enumerate(zip(labels, found, strict=True))
    ]
    if picked is not None:
        cosine = neighbours.cosine_of_tokens(visit.library.trace(run), token, found[picked][0])
        lines.append(working.Line(f"cos[{isolated(own)}, {isolated(labels[picked])}]", cosine, run))
    title = say("learning.nearest", word=isolated(own))
    return blocks.bars("neighbours", title, [say("learning.cosine")], entries, pickable=True, limit=1)
