"""The bar above every page: the sentence, the model and the language."""

from pathlib import PurePath

from transformer.catalogue import LANGUAGES
from transformer.checkpoints.pocket import POCKETS
from transformer.errors import InputError
from transformer.views import blocks, controls, standalone
from transformer.views.blocks import Block
from transformer.views.examples import examples_for
from transformer.views.link import Link
from transformer.views.run_link import DECODING
from transformer.views.sections.take_home import take_home_button
from transformer.views.visit import Visit

# They belong to the sentence that they were given for.
WITH_THE_SENTENCE = dict.fromkeys(("target", "picks", "patch"))


def bar(visit: Visit, typed: Link, has_dialog: bool) -> Block:
    """`typed` is the run as the visitor gave it, which the text boxes keep even if it cannot run."""
    say = visit.say
    sentence = controls.textbox(
        typed, "text", say("shell.sentence"), placeholder=say("shell.sentence_hint"), clears=list(WITH_THE_SENTENCE)
    )
    examples = [
        blocks.button(each.text + say("shell.fails") * each.fails, WITH_THE_SENTENCE | {"text": each.text})
        for each in examples_for(visit.model)
    ]
    tools = blocks.row(
        blocks.popover("examples", say("shell.examples"), *examples, menu=True),
        _own_translation(visit, typed),
        _model_picker(visit),
        blocks.button(say("shell.other_model"), bring={}, hint=say("shell.bring_model")) if has_dialog else None,
        _share(visit),
        controls.tabs(visit.place, "lang", say("shell.language"), LANGUAGES).block,
        key="tools",
    )
    return blocks.row(sentence.block | {"bare": True}, tools, key="bar")


def _own_translation(visit: Visit, typed: Link) -> Block:
    label, in_use = visit.say("shell.own_translation"), visit.run.target is not None
    return blocks.popover(
        "own",
        visit.say("shell.own_translation_in_use") if in_use else label,
        controls.textbox(typed, "target", label, bare=True, clears=DECODING).block,
        blocks.text(visit.say("shell.own_translation_text"), "aside"),
        marked=in_use,
    )


def _model_picker(visit: Visit) -> Block:
    names = list(dict.fromkeys([*visit.library.names(), visit.run.model]))
    short = [PurePath(name).name for name in names]  # without its owner or its folder, if that is unambiguous
    labels = {name: each if each and short.count(each) == 1 else name for name, each in zip(names, short, strict=True)}
    labels |= {name: visit.say("today.untrained", model=name) for name in POCKETS}
    chosen = Link({"model": visit.run.model})
    return controls.select(chosen, "model", visit.say("shell.model"), labels, bare=True, acts=True).block


def _share(visit: Visit) -> Block:
    parts = [blocks.text(visit.say("shell.share_text"))]
    if visit.runs:
        parts.append(take_home_button(visit))
        try:
            standalone.require_small(visit.trace)
            parts.append(blocks.button(visit.say("shell.save_html"), file="attention.html"))
        except InputError as error:
            parts.append(blocks.text(error.message(visit.language), "notice"))
        parts.append(blocks.button(visit.say("shell.save_trace"), file="trace.safetensors"))
    return blocks.popover("share", visit.say("shell.share"), *parts)
