"""How the run on screen differs from a plain one, and a button that undoes each difference."""

from collections.abc import Iterator

from transformer.trace.address import Address
from transformer.ui import blocks, training_steps
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.page import stream_label, switch_label
from transformer.ui.protocol import Button, Forget
from transformer.ui.run_params import DECODING

MOST_NAMED = 12


def badges(context: PageContext) -> Block | None:
    shown = [*_weights(context), *_edits(context), *_decoding(context)]
    return blocks.row(*shown, key="badges") if shown else None


def _badge(context: PageContext, key: str, words: str, *cleared: str) -> Block:
    undo = blocks.button(context.say(f"shell.undo_{key}"), dict.fromkeys((*cleared, "picks")))
    return blocks.group(blocks.text(words), undo, style="badge", key=key)


def _weights(context: PageContext) -> Iterator[Block]:
    run, say = context.run, context.say
    own = training_steps.kept(context.params, run)
    if run.snapshot is not None:
        yield _badge(context, "snapshot", say("shell.snapshot_badge", step=run.snapshot), "snapshot", "taught")
    if run.gradient_steps != own:
        yield _badge(
            context, "earlier", say("shell.earlier_badge", count=len(run.gradient_steps), total=len(own)), "taught"
        )
    elif own and not context.counts_steps:
        reset = Button(say("learning.reset"), action=Forget())
        yield blocks.group(blocks.text(say("shell.taught_badge", count=len(own))), reset, style="badge", key="taught")


def _edits(context: PageContext) -> Iterator[Block]:
    run, say = context.run, context.say
    if run.patch:
        step = Address.parse(run.patch.step)
        where = f"{say(f'walkthrough.{step.stack}')} · {stream_label(context, step)}"
        key = "meaning.head_badge" if step.role == "heads" else "shell.patch_badge"
        yield _badge(context, "patch", say(key, **run.patch._asdict() | {"step": where}), "patch")
    if run.off:
        names = [switch_label(context, switch) for switch in run.off]
        listed = ", ".join(names[:MOST_NAMED]) + "…" * (len(names) > MOST_NAMED)
        yield _badge(context, "off", say("shell.off_badge", parts=listed), "off")


def _decoding(context: PageContext) -> Iterator[Block]:
    run, say, ways = context.run, context.say, []
    if run.picks:
        ways.append(say("shell.picks_badge", count=len(run.picks)))
    if run.sampling.temperature:
        ways.append(say("shell.sampled_badge", temperature=run.sampling.temperature, seed=run.sampling.seed))
    if run.beams > 1:
        ways.append(say("shell.beams_badge", beams=run.beams))
    if ways:
        yield _badge(context, "decoded", " ".join(ways), *DECODING)
