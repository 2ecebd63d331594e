"""The two bundled translators, trained alike but for the norm."""

import json
from collections.abc import Iterator

import pandas as pd

from transformer.catalogue import phrase
from transformer.checkpoints.loading import BUNDLED_FOLDER, TWINS
from transformer.errors import InputError
from transformer.running.run import Run
from transformer.views import blocks, figures
from transformer.views.blocks import Block
from transformer.views.caveats import twins_caveat
from transformer.views.norms import NAMES
from transformer.views.panel import Payload
from transformer.views.visit import Visit


def measured(name: str) -> Payload:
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


def translation(visit: Visit, name: str) -> str:
    try:
        return visit.library.trace(Run(name, visit.run.text)).output
    except InputError:  # the bar, or the part above, says why
        return ""


def twins(visit: Visit) -> Iterator[Block | None]:
    say = visit.say
    scores = [visit.once(measured, name) for name in TWINS.values()]
    rows = [
        [say("norms.bleu_to_english"), *(f"{each['zh_to_en']:.1f}" for each in scores)],
        [say("norms.bleu_to_chinese"), *(f"{each['en_to_zh']:.1f}" for each in scores)],
        [say("norms.your_sentence"), *(translation(visit, name) for name in TWINS.values())],
    ]
    by_statistics = [
        [say(f"norms.statistics_{way}"), *(f"{each['validation_loss'][way]:.2f}" for each in scores)]
        for way in scores[0]["validation_loss"]
    ]
    names = [NAMES[norm] for norm in TWINS]
    yield twins_caveat(visit)
    yield blocks.columns(
        blocks.group(visit.once(losses, visit.language), blocks.text(say("norms.curves_text"), "aside")),
        blocks.group(
            blocks.table(["", *names], rows),
            blocks.text(say("norms.twins_text")),
            blocks.table([say("norms.loss_when"), *names], by_statistics),
            blocks.text(say("norms.twins_aside"), "aside"),
        ),
    )
