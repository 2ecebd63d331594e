"""Four switches, each under the norm that it changes. One that is on says what it did to the visitor's numbers."""

from dataclasses import replace

from transformer.topics.norms.by_hand_math import (
    Result,
    Settings,
    Training,
    batch_norm,
    contribution,
    layer_norm,
    updates,
)
from transformer.topics.norms.inputs import NormInputs
from transformer.topics.norms.sheets import Cell
from transformer.topics.norms.sheets_math import Sentences
from transformer.trace.arithmetic import Expression
from transformer.trace.trace import Trace
from transformer.ui import blocks, controls
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.digits import Writer, number
from transformer.ui.url_state import UrlState

BATCHES = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20, 30, 50, 100)
USUAL_BATCHES = 3
BATCHES_SHOWN = 4


def read(params: UrlState, settings: Settings, inputs: NormInputs) -> Settings:
    """Inference mode notes in `inputs` the table that it starts from, so that an edit leaves its statistics alone."""
    is_inference = params.flag("inference") and (inputs.trained_on or not inputs.table.problems())
    inputs.trained_on = (inputs.trained_on or inputs.table) if is_inference else None
    times = params.choice("batches", BATCHES, USUAL_BATCHES)
    return replace(
        settings,
        count_padding=params.flag("count_padding"),
        inference_after=Training(inputs.trained_on, times) if inputs.trained_on else None,
        whole_sentence=params.flag("misread"),
        rms=params.flag("rms"),
    )


def any_on(settings: Settings) -> bool:
    return settings != Settings(settings.eps, settings.gamma, settings.beta)


def shown(
    context: PageContext, table: Sentences, settings: Settings, found: dict[str, Result], cell: Cell
) -> dict[str, list[Block]]:
    """What stands under each norm."""

    def switch(name: str) -> Block:
        return controls.checkbox(context.params, name, context.say(f"norms.switch_{name}")).block

    row, feature = cell
    under = {"batch": [switch("count_padding")], "layer": [switch("misread")]}
    if settings.count_padding:
        under["batch"].append(blocks.text(padding_counted(context, table, settings, feature), "notice"))
    under["batch"].append(switch("inference"))
    if settings.inference_after:
        under["batch"] += inference(context, table, settings, found["batch"], feature)
    if settings.whole_sentence:
        under["layer"].append(blocks.text(misread(context, table, settings, found["layer"]), "notice"))
    under["layer"].append(switch("rms"))
    if settings.rms:
        mean = number(round(found["rms"].outputs[row].mean().item(), 9))
        said = context.say("norms.rms_text", row=row_name(context, table, row), mean=mean)
        under["rms"] = [blocks.text(said, "notice")]
    return under


def row_name(context: PageContext, table: Sentences, row: int) -> str:
    sentence, token = table.place(row)
    return context.say("norms.row_token" if len(table.sheets) > 1 else "norms.row_sample", sentence=sentence, row=token)


def own_statistics(table: Sentences, settings: Settings, feature: int) -> list[str]:
    """BatchNorm's μ and σ² in training mode."""
    return list(map(number, batch_norm(table, replace(settings, inference_after=None)).statistics[feature].tolist()))


def padding_counted(context: PageContext, table: Sentences, settings: Settings, feature: int) -> str:
    table = settings.inference_after.batch if settings.inference_after else table
    if len(set(table.lengths)) == 1:
        return context.say("norms.no_padding")
    mean, variance = own_statistics(table, replace(settings, count_padding=False), feature)
    new_mean, new_variance = own_statistics(table, settings, feature)
    values = {"mean": mean, "variance": variance, "new_mean": new_mean, "new_variance": new_variance}
    return context.say("norms.padding_text", feature=feature, **values)


def inference(context: PageContext, table: Sentences, settings: Settings, result: Result, feature: int) -> list[Block]:
    say, (own_mean, own_variance) = context.say, own_statistics(table, settings, feature)
    mean, variance = map(number, result.statistics[feature].tolist())
    values = {"mean": mean, "variance": variance, "own_mean": own_mean, "own_variance": own_variance}

    steps = updates(result, settings, feature)
    writer = Writer(Trace({}), context.language)
    rows = [[batch, *(_in_digits(writer, each) for each in step)] for batch, step in enumerate(steps, 1)]
    header = [say("norms.batch"), *(say("norms.running", symbol=symbol) for symbol in ("μ", "σ²"))]
    assert settings.inference_after is not None
    trained = say("norms.trained_on_this" if settings.inference_after.batch == table else "norms.trained_on_earlier")
    _, unbiased = contribution(settings, feature)
    return [
        blocks.text(say("norms.inference_text", feature=feature, **values), "notice"),
        controls.slider(context.params, "batches", say("norms.batches"), BATCHES, USUAL_BATCHES).block,
        blocks.table(header, rows[-BATCHES_SHOWN:]),
        blocks.text(trained + say("norms.unbiased", digits=_in_digits(writer, unbiased)), "aside"),
    ]


def misread(context: PageContext, table: Sentences, settings: Settings, result: Result) -> str:
    real = layer_norm(table, replace(settings, whole_sentence=False))
    _, tokens, features = table.shape
    if tokens == 1:
        return context.say("norms.misread_one_token")
    largest = round((result.outputs - real.outputs).abs().max().item(), 9)
    return context.say("norms.misread_text", count=tokens * features, largest=number(largest))


def _in_digits(writer: Writer, expression: Expression) -> str:
    return f"{''.join(map(str, writer.write(expression)))} = {number(expression.value)}"
