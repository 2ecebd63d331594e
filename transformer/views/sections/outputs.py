"""The choice of one output token, for the experiments that explain it."""

from transformer.running.attribution import explained_tokens
from transformer.views import controls
from transformer.views.visit import Visit


def output_picker(visit: Visit, name: str) -> controls.Control[int]:
    """The position that predicts it. At first, a translation's last word, or the first token after a prompt."""
    trace, transcript = visit.trace, visit.trace.transcript
    if trace.target_ids:
        positions = list(range(transcript.given - 1, len(trace.target_ids)))
        labels = transcript.following.labels[positions[0] :]
    else:
        positions = visit.model.answering(transcript.source) or list(range(len(trace.source_ids)))
        labels = [visit.model.vocabulary.outputs.label(explained_tokens(trace)[at]) for at in positions]
    words = [at for at, label in enumerate(labels) if label[-1:].isalnum()] or [0]
    usual = words[-1] if trace.source_ids else 0
    place, picker = controls.token_picker(visit.place, name, visit.say("meaning.output_token"), labels, usual)
    return controls.Control(positions[place], picker)
