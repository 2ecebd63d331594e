"""How the run on screen differs from a plain one, and a button that undoes each difference."""

from collections.abc import Iterator

from transformer.trace.address import Address
from transformer.views import blocks, lessons
from transformer.views.blocks import Block
from transformer.views.page import stream_label, switch_label
from transformer.views.run_link import DECODING
from transformer.views.visit import Visit

MOST_NAMED = 12


def badges(visit: Visit) -> Block | None:
    shown = [*_weights(visit), *_edits(visit), *_decoding(visit)]
    return blocks.row(*shown, key="badges") if shown else None


def _badge(visit: Visit, key: str, words: str, *cleared: str) -> Block:
    undo = blocks.button(visit.say(f"shell.undo_{key}"), dict.fromkeys((*cleared, "picks")))
    return blocks.group(blocks.text(words), undo, style="badge", key=key)


def _weights(visit: Visit) -> Iterator[Block]:
    run, say = visit.run, visit.say
    own = lessons.kept(visit.place, run)
    if run.snapshot is not None:
        yield _badge(visit, "snapshot", say("shell.snapshot_badge", step=run.snapshot), "snapshot", "taught")
    if run.lessons != own:
        yield _badge(visit, "earlier", say("shell.earlier_badge", count=len(run.lessons), total=len(own)), "taught")
    elif own and not visit.counts_lessons:
        reset = blocks.button(say("learning.reset"), action={"to": "forget"})
        yield blocks.group(blocks.text(say("shell.taught_badge", count=len(own))), reset, style="badge", key="taught")


def _edits(visit: Visit) -> Iterator[Block]:
    run, say = visit.run, visit.say
    if run.patch:
        step = Address.parse(run.patch.step)
        where = f"{say(f'walkthrough.{step.stack}')} · {stream_label(visit, step)}"
        key = "meaning.head_badge" if step.role == "heads" else "shell.patch_badge"
        yield _badge(visit, "patch", say(key, **run.patch._asdict() | {"step": where}), "patch")
    if run.off:
        names = [switch_label(visit, switch) for switch in run.off]
        listed = ", ".join(names[:MOST_NAMED]) + "…" * (len(names) > MOST_NAMED)
        yield _badge(visit, "off", say("shell.off_badge", parts=listed), "off")


def _decoding(visit: Visit) -> Iterator[Block]:
    run, say, ways = visit.run, visit.say, []
    if run.picks:
        ways.append(say("shell.picks_badge", count=len(run.picks)))
    if run.sampling.temperature:
        ways.append(say("shell.sampled_badge", temperature=run.sampling.temperature, seed=run.sampling.seed))
    if run.beams > 1:
        ways.append(say("shell.beams_badge", beams=run.beams))
    if ways:
        yield _badge(visit, "decoded", " ".join(ways), *DECODING)
