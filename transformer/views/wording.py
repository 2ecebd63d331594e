"""A sentence that is true only of a trained translator writing by itself has other wordings in the catalogue."""

from transformer.catalogue import ENTRIES
from transformer.views.visit import Visit


def is_trained(visit: Visit) -> bool:
    return visit.model.trained and visit.run.snapshot != 0


def say_of_run(visit: Visit, key: str, /, **values: object) -> str:
    """Says KEY_given, KEY_untrained or KEY_no_encoder in place of KEY, if it exists and the run is of that kind."""
    cases = {
        "given": visit.trace.transcript.forced or bool(visit.run.picks),  # the visitor chose the decoder's words
        "untrained": not is_trained(visit),
        "no_encoder": not visit.model.config.encoder_layers,
    }
    fitting = (f"{key}_{case}" for case, holds in cases.items() if holds and f"{key}_{case}" in ENTRIES)
    return visit.say(next(fitting, key), **values)
