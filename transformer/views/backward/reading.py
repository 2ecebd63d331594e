"""Finds the cell that a stop of the backward tour asks for. A long sentence leaves no room for digits to search."""

from transformer.catalogue import phrase
from transformer.views import naming
from transformer.views.backward.sheet import BackwardSheet, scored
from transformer.views.digits import isolated
from transformer.views.panel import Payload
from transformer.views.reading import cell_entry, ranked_keys

SHOWN = 3


def reading_of(sheet: BackwardSheet) -> Payload | None:
    trace, language = sheet.trace, sheet.language
    if sheet.name == "probabilities":
        answers, labels = scored(trace), naming.distinct(trace.transcript.answers.labels)
        worst = trace["token_loss"][0].nan_to_num().argsort(descending=True)[:SHOWN].tolist()
        entries = [cell_entry(sheet, labels[at], (0, answers.positions[at], answers.tokens[at])) for at in worst]
        return {"text": phrase("backward.least_likely", language), "entries": entries}
    if trace.address(sheet.name).role == "weights":
        query = naming.distinct(trace.tokens_along(sheet.name, "query").labels)[sheet.cell[2]]
        text = phrase("backward.lowest", language, token=isolated(query))
        return {"text": text, "entries": ranked_keys(sheet, highest=False)}
    return None
