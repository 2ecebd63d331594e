"""The live race. The page asks for each next stretch, so it stops when the page is closed."""

from collections.abc import Iterator

import pandas as pd

from transformer.errors import InputError
from transformer.topics.norms import race_math as lab
from transformer.topics.norms.matrices import NAMES
from transformer.ui import blocks, controls, figures
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext

BATCH_SIZES = (1, 2, 4, 8, 16, 32, lab.MAX_BATCH)
LEARNING_RATES = (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1)


def race_section(context: PageContext) -> Iterator[Block | None]:
    """In the link, "race" is the step to run to, and "_raced" the step that this page has shown."""
    say, params = context.say, context.params
    clears = ("race", "_raced")
    size = controls.slider(params, "race_batch", say("norms.batch_size"), BATCH_SIZES, 32, clears=clears)
    rate = controls.slider(params, "race_rate", say("norms.learning_rate"), LEARNING_RATES, 0.003, clears=clears)
    seed = controls.number(params, "race_seed", say("shell.seed"), 0, 9999, clears=clears)
    goal = params.choice("race", range(0, lab.STEPS + 1, lab.STEPS_PER_POINT))
    points, waiting = run_on(context, lab.Settings(size.value, rate.value, seed.value), goal) if goal else ([], None)
    shown = points[-1].step if points else 0
    running = shown < goal
    if running:
        context.poll_again("race", waiting is not None)
    size.block.disabled = rate.block.disabled = seed.block.disabled = running
    yield blocks.row(
        *(control.block for control in (size, rate, seed)),
        blocks.button(say("norms.start"), {"race": lab.STEPS, "_raced": None}, primary=True, disabled=running),
        blocks.button(say("norms.stop"), {"race": shown}, disabled=not running),
    )
    if not points:
        yield blocks.text(say("norms.race_hint"), "aside")
    else:
        yield standings(context, points)
    if points and not running:
        layer, batch = points[-2:]
        accuracies = {"layer": layer.inference_accuracy, "batch": batch.inference_accuracy}
        result = say("norms.race_result", steps=shown, size=size.value, **accuracies)
        yield blocks.text(f"{result} {say(f'norms.verdict_{lab.verdict(layer, batch)}')}", "notice")
    yield waiting


def run_on(context: PageContext, settings: lab.Settings, goal: int) -> tuple[list[lab.Point], Block | None]:
    """The points to show. The same settings give the same race, so visitors share it, and any server can redo it."""
    race, waiting = context.once(lab.Race, settings), None
    shown = min(context.params.number("_raced", 0, goal), race.step)
    if context.actions_to("race") and shown < goal:
        try:
            if race.step == shown:
                race.go_on()
            shown += lab.STEPS_PER_POINT
        except InputError:
            waiting = blocks.text(context.say("shell.waiting_for_turn"), "notice")
    context.params.write(_raced=shown)
    return [point for point in race.points if point.step <= shown], waiting


def standings(context: PageContext, reached: list[lab.Point]) -> Block:
    say = context.say
    points = pd.DataFrame(reached).set_index("step").rename_axis(say("norms.step"))
    by_norm = {NAMES[norm]: points[points["norm"] == norm] for norm in ("layer", "batch")}
    steps = {"range": [0, lab.STEPS + lab.STEPS_PER_POINT]}
    losses = pd.DataFrame({name: own["loss"] for name, own in by_norm.items()})
    accuracies = pd.DataFrame(
        {
            say(f"norms.{mode}_mode", norm=name): 100 * own[f"{mode}_accuracy"]
            for name, own in by_norm.items()
            for mode in ("inference", "training")
        }
    )
    percent = {"range": [0, 103]}
    return blocks.columns(
        figures.curves("race-loss", say("norms.training_loss"), losses, say("norms.loss"), xaxis=steps),
        figures.curves(
            "race-accuracy", say("norms.accuracy"), accuracies, "%", (0, 0, 1, 1), xaxis=steps, yaxis=percent
        ),
    )
