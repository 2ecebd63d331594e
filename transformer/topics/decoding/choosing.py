"""How the next token is chosen: by hand, and by sampling."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from torch import Tensor

from transformer.analysis.bounds import require_short
from transformer.errors import InputError
from transformer.running.decoding import Sampling
from transformer.running.model import Model
from transformer.running.run import Run
from transformer.trace.arithmetic import Constant, total
from transformer.trace.trace import Trace
from transformer.ui import blocks, cell_explanation, controls
from transformer.ui.blocks import Block
from transformer.ui.candidates import candidate_bars
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated
from transformer.ui.naming import NEXT_WORD
from transformer.ui.page import model_output, see_in_walkthrough
from transformer.ui.protocol import Bar, Bars
from transformer.ui.run_params import read_tokens

MORE_DRAWS = 4
LOOSE = {"temperature": 2.0, "top_k": 5, "top_p": 1.0}
TOP_P = [each / 20 for each in range(1, 21)]


def writer(context: PageContext) -> Model:
    model = context.model
    if not model.config.decoder_layers:
        raise InputError("no_decoder", model=context.run.model)
    model.require_output()
    require_short(context.trace)
    if (given := context.trace.transcript.given) == model.max_tokens:  # no room to write
        raise InputError("experiment_too_long", count=given, limit=given - 1)
    return model


def pick_position(context: PageContext, name: str, trace: Trace) -> tuple[int, Block]:
    """The decoder position at which one of the written tokens was chosen."""
    transcript = trace.transcript
    first = transcript.given - 1
    labels = transcript.following_labels[first : None if transcript.finished else -1]
    place, picker = controls.token_picker(context.params, name, context.say("decoding.position"), labels)
    return first + place, picker


def candidates(context: PageContext, trace: Trace, position: int, count: int) -> list[Bar]:
    probabilities: Tensor = trace["probabilities"][0, position]
    chosen, before = trace.transcript.following.ids[position], trace.target_ids[: position + 1]
    return candidate_bars(probabilities, chosen, context.model.vocabulary, before, count)


def by_hand(context: PageContext) -> Iterator[Block]:
    writer(context)
    say, greedy = context.say, context.run.free()
    # The picks belong to the sentence and the model that they were made for.
    is_current = context.params.get("detour_of") == context.fingerprint
    run = replace(greedy, picks=read_tokens(context.params, "detour", context.model) if is_current else ())
    if not run.picks:
        context.params.write(detour=None, detour_of=None)
    trace = context.models.trace(run)
    position, picker = pick_position(context, "detour_at", trace)
    before = trace.target_ids[trace.transcript.given : position + 1]
    entries = candidates(context, trace, position, 10)
    for entry in entries:
        entry.sets = blocks.as_values({"detour": [*before, entry.token], "detour_of": context.fingerprint})
    yield picker
    yield blocks.columns(
        Bars("candidates", say("steps.likeliest"), [say("browser.probability")], entries, limit=1),
        blocks.group(
            blocks.text(say("decoding.by_hand_text")),
            model_output(context, say("decoding.greedy"), context.models.trace(greedy).output),
            model_output(context, say("decoding.after_your_pick"), trace.output)
            if run.picks
            else runner_up(context, run, before, entries),
            blocks.button(say("decoding.undo"), {"detour": None}) if run.picks else None,
            see_in_walkthrough(context, NEXT_WORD, run, written=position),
        ),
    )
    yield cell_explanation.working(
        context, [cell_explanation.probability_line(context, run, position, trace.transcript.following.ids[position])]
    )


def runner_up(context: PageContext, greedy: Run, before: list[int], entries: list[Bar]) -> Block:
    """What follows from the second choice, so that there is something to see before any pick."""
    second = entries[1]
    picks = (*before, second.token)
    label = context.say("decoding.had_it_chosen", token=isolated(second.label))
    return model_output(context, label, context.models.trace(replace(greedy, picks=picks)).output)


def draws(model: Model, text: str, settings: Sampling) -> list[str]:
    """With the next few seeds."""
    seeds = [replace(settings, seed=settings.seed + 1 + each) for each in range(MORE_DRAWS)]
    return [model.spell(model.write(*model.read(text), sampling=each).ids) for each in seeds]


def sampling(context: PageContext) -> Iterator[Block]:
    writer(context)
    say, params = context.say, context.params
    temperature = controls.slider(params, "sample_temperature", say("decoding.temperature"), controls.tenths(0, 3), 1.5)
    top_k = controls.slider(params, "sample_top_k", say("decoding.top_k"), range(51), 5)
    top_p = controls.slider(params, "sample_top_p", say("decoding.top_p"), TOP_P, 1.0)
    seed = controls.number(params, "sample_seed", say("shell.seed"), 0, 9999)
    settings = Sampling(temperature.value, top_k.value or None, top_p.value, seed.value)

    run = replace(context.run.free(), sampling=settings)
    trace = context.models.trace(run)
    position, picker = pick_position(context, "sampled_at", trace)
    reshaped = settings.reshape(trace["logits"][0, position].log_softmax(dim=-1))
    shown = candidates(context, trace, position, 8)
    picked = cell_explanation.picked_bar(context, "drawn", len(shown))
    for at, entry in enumerate(shown):
        entry.values = [*entry.values, reshaped[entry.token].item()]
        entry.sets, entry.picked = {"why": f"drawn,{at}"}, at == picked
    title = say("decoding.in_the_draw", count=int(reshaped.count_nonzero()))
    yield blocks.columns(
        blocks.group(
            model_output(context, say("decoding.drawn"), trace.output),
            more_draws(context, run),
            picker,
            Bars(
                "reshaped",
                title,
                [say("decoding.model_gives"), say("decoding.drawn_from")],
                shown,
                limit=1,
            ),
            see_in_walkthrough(context, NEXT_WORD, run, written=position),
        ),
        blocks.group(
            *(control.block for control in (temperature, top_k, top_p, seed)),
            blocks.text(say("decoding.sampling_text"), "aside"),
        ),
        widths=(3, 2),
    )
    lines = [] if picked is None else drawn_from(context, run, position, shown[picked].token, reshaped)
    yield cell_explanation.working(context, lines)


def more_draws(context: PageContext, run: Run) -> Block | None:
    """If they are all greedy, it offers looser settings, but only some that it has tried."""
    if context.model.family != "glass" or not context.model.trained:  # a large model would take seconds
        return None
    say, now, greedy = context.say, run.sampling, context.models.trace(context.run.free()).output

    def drawn(changes: dict[str, Any]) -> list[str]:
        return context.once(draws, context.model, run.text, replace(now, **changes))

    if set(drawn({})) != {greedy}:
        return blocks.text(say("decoding.other_draws", draws="  |  ".join(drawn({}))), "notice")
    alike = blocks.text(say("decoding.draws_alike", count=MORE_DRAWS), "notice")
    looser = {name: value for name, value in LOOSE.items() if (own := getattr(now, name)) is not None and own < value}
    for changes in (*({name: value} for name, value in looser.items()), looser):
        if set(drawn(changes)) != {greedy}:
            settings = ", ".join(say(f"decoding.set_{name}", value=value) for name, value in changes.items())
            sliders = {f"sample_{name}": value for name, value in changes.items()}
            return blocks.group(alike, blocks.button(say("decoding.draw_others", settings=settings), sliders))
    return alike


def drawn_from(
    context: PageContext, run: Run, position: int, token: int, reshaped: Tensor
) -> list[cell_explanation.Line]:
    """The model's probability and, for a token that is in the draw, its share there."""
    own = cell_explanation.probability_line(context, run, position, token)
    if not (run.sampling.temperature and reshaped[token]):
        return [own]
    trace, exponent = context.models.trace(run), Constant(1) / run.sampling.temperature
    kept = reshaped.nonzero().flatten().tolist()
    powers = [cell_explanation.operand(trace, "probabilities", (0, position, each)) ** exponent for each in kept]
    return [
        own,
        cell_explanation.Line(context.say("decoding.its_share"), powers[kept.index(token)] / total(powers), run),
    ]
