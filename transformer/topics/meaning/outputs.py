"""The choice of one output token, and of the answers to compare, for the experiments that explain it."""

from transformer.running.attribution import explained_tokens
from transformer.text.labels import LOWERED_DIGITS
from transformer.ui import controls
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext

ANSWERS = ("answer", "against")


def output_picker(context: PageContext, name: str) -> tuple[int, Block]:
    """The position that predicts it. At first, a translation's last word, or the first token after a prompt."""
    trace, transcript = context.trace, context.trace.transcript
    if trace.target_ids:
        positions = list(range(transcript.given - 1, len(trace.target_ids)))
        labels = transcript.following_labels[positions[0] :]
    else:
        positions = context.model.answering(transcript.source) or list(range(len(trace.source_ids)))
        tokens = explained_tokens(trace)
        labels = [context.model.vocabulary.outputs.label(tokens[at]) for at in positions]
    words = [at for at, label in enumerate(labels) if label.rstrip(LOWERED_DIGITS)[-1:].isalnum()] or [0]
    usual = words[-1] if trace.source_ids else 0
    place, picker = controls.token_picker(context.params, name, context.say("meaning.output_token"), labels, usual)
    return positions[place], picker


def answer_controls(context: PageContext, part: str) -> list[Block]:
    """Boxes for two words or, for a model with labels, two menus. Left empty, the model's own choices count."""
    model, shown = context.model, list[Block]()
    for name in ANSWERS:
        label, usual = context.say(f"meaning.{part}_{name}"), context.say(f"meaning.{part}_{name}_hint")
        if model.config.classes:
            labels = [model.vocabulary.outputs.decode([each]).strip() for each in range(model.config.classes)]
            options = {"": usual} | {each: each for each in labels}
            shown.append(controls.select(context.params, name, label, options, clears=["why"]).block)
        else:
            shown.append(controls.textbox(context.params, name, label, placeholder=usual, clears=["why"]).block)
    return shown


def chosen_answers(context: PageContext, position: int) -> list[int | None]:
    """Their tokens. Nobody types the space before a word, so it is added unless the model writes none there."""
    model, own = context.model, explained_tokens(context.trace)[position]
    spaced = not model.config.encoder_layers and not model.vocabulary.decode([own])[:1].isalnum()
    words = [context.params.get(name).strip() for name in ANSWERS]
    return [
        model.one_token(" " * (spaced and word[0].isascii() and word[0].isalnum()) + word) if word else None
        for word in words
    ]
