"""The two bundled translators, trained alike but for the norm."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from transformer.catalogue import phrase
from transformer.checkpoints.loading import BUNDLED_FOLDER, TWINS
from transformer.errors import InputError
from transformer.running.run import Run
from transformer.topics.norms.matrices import NAMES
from transformer.ui import blocks, figures
from transformer.ui.blocks import Block
from transformer.ui.caveats import twins_caveat
from transformer.ui.context import PageContext


def measured(name: str) -> dict[str, Any]:
    return dict(json.loads((BUNDLED_FOLDER / name / "scores.json").read_bytes()))


def losses(language: str) -> Block:
    curves: dict[str, pd.Series[float]] = {}
    for norm, name in TWINS.items():
        log = pd.read_csv(BUNDLED_FOLDER / name / "log.csv", index_col="epoch")
        for kind in ("validation", "training"):
            curves[phrase(f"norms.{kind}_curve", language, norm=NAMES[norm])] = log[f"{kind}_loss"]
    numbers = pd.DataFrame(curves).rename_axis(phrase("norms.epoch", language))
    title, unit = phrase("norms.losses", language), phrase("norms.loss", language)
    return figures.curves("twin-losses", title, numbers, unit, colours=(0, 0, 1, 1), height=380)


def translation(context: PageContext, name: str) -> str:
    try:
        return context.models.trace(Run(name, context.run.text)).output
    except InputError:  # the bar, or the part above, says why
        return ""


def twins(context: PageContext) -> Iterator[Block | None]:
    say = context.say
    scores = [context.once(measured, name) for name in TWINS.values()]
    rows = [
        [say("norms.bleu_to_english"), *(f"{each['zh_to_en']:.1f}" for each in scores)],
        [say("norms.bleu_to_chinese"), *(f"{each['en_to_zh']:.1f}" for each in scores)],
        [say("norms.your_sentence"), *(translation(context, name) for name in TWINS.values())],
    ]
    by_statistics = [
        [say(f"norms.statistics_{way}"), *(f"{each['validation_loss'][way]:.2f}" for each in scores)]
        for way in scores[0]["validation_loss"]
    ]
    names = [NAMES[norm] for norm in TWINS]
    yield twins_caveat(context)
    yield blocks.columns(
        blocks.group(context.once(losses, context.language), blocks.text(say("norms.curves_text"), "aside")),
        blocks.group(
            blocks.table(["", *names], rows),
            blocks.text(say("norms.twins_text")),
            blocks.table([say("norms.loss_when"), *names], by_statistics),
            blocks.text(say("norms.twins_aside"), "aside"),
        ),
    )
