"""A sweep on a page. The page asks for each next piece, so it stops when the page is closed."""

from collections.abc import Generator

from transformer.analysis.sweep import MAX_SECONDS, Found, Pieces, Sweep
from transformer.errors import InputError
from transformer.trace.trace import Trace
from transformer.ui import blocks
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.protocol import Progress

QUICK = 10_000  # variants × tokens of a small model, up to which a sweep starts unasked


def new_sweep(baseline: Trace, name: str) -> Sweep[Found]:
    return Sweep()


def swept(
    context: PageContext, name: str, pieces: Pieces[Found], count: int, start: str
) -> Generator[Block, None, list[Found]]:
    """Its button or its progress, and no findings until it ends. `name` tells it from the run's other sweeps."""
    say, trace = context.say, context.trace
    quick = context.model.family == "glass" and count * max(len(trace.source_ids), len(trace.target_ids)) <= QUICK
    if not quick and context.params.get("sweep") != context.fingerprint:
        yield blocks.button(start, {"sweep": context.fingerprint}, primary=True)
        return []
    sweep: Sweep[Found] = context.once_a_run(new_sweep, name)
    waiting = ""
    try:
        if context.actions_to("sweep") and not sweep.finished(pieces):
            sweep.go_on(pieces)
    except InputError:
        waiting = say("shell.waiting_for_turn")
    done = len(sweep.found)
    if not sweep.finished(pieces):
        context.poll_again("sweep", bool(waiting))
        yield Progress(done, count, waiting or say("what_if.sweeping", done=done, count=count))
        return []
    if done < count:
        yield blocks.text(say("what_if.sweep_cut_short", done=done, count=count, seconds=MAX_SECONDS), "notice")
    return sweep.found
