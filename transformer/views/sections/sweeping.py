"""A sweep on a page. The page asks for each next piece, so it stops when the page is closed."""

from collections.abc import Generator

from transformer.errors import InputError
from transformer.labs.sweep import MAX_SECONDS, Found, Pieces, Sweep
from transformer.trace.trace import Trace
from transformer.views import blocks
from transformer.views.blocks import Block
from transformer.views.visit import Visit

QUICK = 10_000  # variants × tokens of a small model, up to which a sweep starts unasked


def new_sweep(baseline: Trace, name: str) -> Sweep[Found]:
    return Sweep()


def swept(
    visit: Visit, name: str, pieces: Pieces[Found], count: int, start: str
) -> Generator[Block, None, list[Found]]:
    """Its button or its progress, and no findings until it ends. `name` tells it from the run's other sweeps."""
    say, trace = visit.say, visit.trace
    quick = visit.model.family == "glass" and count * max(len(trace.source_ids), len(trace.target_ids)) <= QUICK
    if not quick and visit.place.get("sweep") != visit.fingerprint:
        yield blocks.button(start, {"sweep": visit.fingerprint}, primary=True)
        return []
    sweep: Sweep[Found] = visit.once_a_run(new_sweep, name)
    waiting = ""
    try:
        if visit.actions_to("sweep") and not sweep.finished(pieces):
            sweep.go_on(pieces)
    except InputError:
        waiting = say("shell.waiting_for_turn")
    done = len(sweep.found)
    if not sweep.finished(pieces):
        visit.go_on("sweep", bool(waiting))
        yield blocks.progress(done, count, waiting or say("what_if.sweeping", done=done, count=count))
        return []
    if done < count:
        yield blocks.text(say("what_if.sweep_cut_short", done=done, count=count, seconds=MAX_SECONDS), "notice")
    return sweep.found
