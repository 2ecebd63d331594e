"""The bar above every page: the sentence, the model and the language."""

from pathlib import PurePath

from transformer.catalogue import LANGUAGES
from transformer.checkpoints.pocket import POCKETS
from transformer.embed.protocol import SharedLink
from transformer.errors import InputError
from transformer.export import attention_file
from transformer.export.offline_tour.button import take_home_button
from transformer.ui import blocks, controls
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.examples import examples_for
from transformer.ui.protocol import Button, DialogRequest
from transformer.ui.run_params import DECODING, WITH_THE_SENTENCE
from transformer.ui.url_state import UrlState


def bar(context: PageContext, typed: UrlState, has_dialog: bool) -> Block:
    """`typed` is the run as the visitor gave it, which the text boxes keep even if it cannot run."""
    say = context.say
    sentence = controls.textbox(
        typed,
        "text",
        say("shell.sentence"),
        placeholder=say("shell.sentence_hint"),
        clears=list(WITH_THE_SENTENCE),
        bare=True,
    )
    examples = [
        blocks.button(each.text + say("shell.fails") * each.fails, WITH_THE_SENTENCE | {"text": each.text})
        for each in examples_for(context.model)
    ]
    tools = blocks.row(
        blocks.popover("examples", say("shell.examples"), *examples, menu=True),
        _own_translation(context, typed),
        _model_picker(context),
        Button(say("shell.other_model"), load_model=DialogRequest(), hint=say("shell.load_model"))
        if has_dialog
        else None,
        _share(context),
        controls.tabs(context.params, "lang", say("shell.language"), LANGUAGES).block,
        key="tools",
    )
    return blocks.row(sentence.block, tools, key="bar")


def _own_translation(context: PageContext, typed: UrlState) -> Block:
    label, in_use = context.say("shell.own_translation"), context.run.target is not None
    return blocks.popover(
        "own",
        context.say("shell.own_translation_in_use") if in_use else label,
        controls.textbox(typed, "target", label, bare=True, clears=DECODING).block,
        blocks.text(context.say("shell.own_translation_text"), "aside"),
        marked=in_use,
    )


def _model_picker(context: PageContext) -> Block:
    names = list(dict.fromkeys([*context.models.names(), context.run.model]))
    short = [PurePath(name).name for name in names]  # without its owner or its folder, if that is unambiguous
    labels = {name: each if each and short.count(each) == 1 else name for name, each in zip(names, short, strict=True)}
    labels |= {name: context.say("today.untrained", model=name) for name in POCKETS}
    chosen = UrlState({"model": context.run.model})
    return controls.select(chosen, "model", context.say("shell.model"), labels, bare=True, acts=True).block


def _share(context: PageContext) -> Block:
    parts: list[Block] = [SharedLink(), blocks.text(context.say("shell.share_text"), "aside")]
    if context.runs:
        parts.append(take_home_button(context))
        try:
            attention_file.require_small(context.trace)
            parts.append(Button(context.say("shell.save_html"), file="attention.html"))
        except InputError as error:
            parts.append(blocks.text(error.message(context.language), "notice"))
        parts.append(Button(context.say("shell.save_trace"), file="trace.safetensors"))
    return blocks.popover("share", context.say("shell.share"), *parts)
