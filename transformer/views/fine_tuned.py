"""Under the bar, for people's own models: how one was loaded, its tags or its score, and a second sentence."""

from transformer.views import blocks, controls
from transformer.views.blocks import Block
from transformer.views.digits import isolated
from transformer.views.link import Link
from transformer.views.naming import distinct
from transformer.views.visit import Visit

NO_TAG = "O"  # "outside": the usual label for a token that is part of no name
MOST_TAGS = 24


def task_output(visit: Visit, remarks: str) -> Block:
    """Of a model with labels: its label, its one score, or its tags."""
    config, say = visit.model.config, visit.say
    if config.output == "tagger":
        return _tags(visit, remarks)
    if config.gives_one_score:
        return blocks.output(say("models.score"), visit.trace.output, f"{say('models.score_remark')} {remarks}".strip())
    return blocks.output(say("shell.label"), visit.trace.output, remarks)


def _tags(visit: Visit, remarks: str) -> Block:
    model, trace, say = visit.model, visit.trace, visit.say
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


def second_sentence(visit: Visit, typed: Link) -> Block | None:
    """`typed` is the run as the visitor gave it, so the box keeps a sentence that cannot run."""
    model, say = visit.model, visit.say
    if not (model.vocabulary.reads_pairs and (model.config.output == "classifier" or typed.get("pair"))):
        return None
    box = controls.textbox(typed, "pair", say("models.pair"), placeholder=say("models.pair_hint"), clears=["patch"])
    return blocks.row(box.block, key="inline")


def model_notes(visit: Visit) -> Block | None:
    if not visit.model.notes or visit.run.snapshot is not None:
        return None
    return blocks.text(" ".join(note.message(visit.language) for note in visit.model.notes), "aside")
