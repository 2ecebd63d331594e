"""What a model with labels says: its label, its one score, or its tags."""

from transformer.ui import blocks
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated
from transformer.ui.naming import distinct

NO_TAG = "O"  # "outside": the usual label for a token that is part of no name
MOST_TAGS = 24


def task_output(context: PageContext, remarks: str) -> Block:
    """Of a model with labels: its label, its one score, or its tags."""
    config, say = context.model.config, context.say
    if config.output == "tagger":
        return _tags(context, remarks)
    if config.gives_one_score:
        return blocks.output(
            say("models.score"), context.trace.output, f"{say('models.score_remark')} {remarks}".strip()
        )
    return blocks.output(say("shell.label"), context.trace.output, remarks)


def _tags(context: PageContext, remarks: str) -> Block:
    model, trace, say = context.model, context.trace, context.say
    source, tokens = trace.transcript.source, distinct(trace.source_tokens)
    tags = [model.spell([tag]) for tag in model.chosen(source, trace.steps)]
    tagged = [
        f"{isolated(tokens[position])}\u00a0→\u00a0{tag}"
        for position, tag in zip(model.answering(source), tags, strict=True)
        if tag != NO_TAG
    ]
    listed = ", ".join(tagged[:MOST_TAGS]) + " …" * (len(tagged) > MOST_TAGS)
    rest = say("models.untagged_remark", tag=NO_TAG) if tagged and NO_TAG in tags else ""
    return blocks.output(say("models.tags"), listed or say("models.no_tags", tag=NO_TAG), f"{rest} {remarks}".strip())
