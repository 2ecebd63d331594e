"""Finds the cell that a stop of the backward tour asks for. A long sentence leaves no room for digits to search."""

from transformer.catalogue import phrase
from transformer.topics.walkthrough.backward.matrix_slices import BackwardSlices, scored
from transformer.topics.walkthrough.reading import cell_entry, ranked_keys
from transformer.ui import naming
from transformer.ui.digits import isolated
from transformer.ui.protocol import Reading

SHOWN = 3


def reading_of(slices: BackwardSlices) -> Reading | None:
    trace, language = slices.trace, slices.language
    if slices.name == "probabilities":
        answers, labels = scored(trace), naming.distinct(trace.transcript.answers.labels, trace.transcript.given)
        worst = trace["token_loss"][0].nan_to_num().argsort(descending=True)[:SHOWN].tolist()
        entries = [cell_entry(slices, labels[at], (0, answers.positions[at], answers.tokens[at])) for at in worst]
        return Reading(phrase("backward.least_likely", language), entries)
    if trace.address(slices.name).role == "weights":
        query = naming.distinct(trace.tokens_along(slices.name, "query").labels)[slices.cell[2]]
        text = phrase("backward.lowest", language, token=isolated(query))
        return Reading(text, ranked_keys(slices, highest=False))
    return None
