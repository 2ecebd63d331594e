"""Under the bar, for people's own models: how one was loaded, its tags or its score, and a second sentence."""

from transformer.ui import blocks, controls
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.url_state import UrlState


def second_sentence(context: PageContext, typed: UrlState) -> Block | None:
    """`typed` is the run as the visitor gave it, so the box keeps a sentence that cannot run."""
    model, say = context.model, context.say
    if not (model.vocabulary.reads_pairs and (model.config.output == "classifier" or typed.get("pair"))):
        return None
    box = controls.textbox(typed, "pair", say("models.pair"), placeholder=say("models.pair_hint"), clears=["patch"])
    return blocks.row(box.block, key="inline")


def model_notes(context: PageContext) -> Block | None:
    if not context.model.notes or context.run.snapshot is not None:
        return None
    return blocks.text(" ".join(note.message(context.language) for note in context.model.notes), "aside")
