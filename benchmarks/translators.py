"""Every figure of the model card. It also writes each twin's scores.json, which the app shows.

python -m benchmarks.translators valid.txt test.txt
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

import transformer
from transformer.checkpoints.loading import BUNDLED_FOLDER, TWINS
from transformer.running.batches import with_own_norms
from transformer.training.batches import dealt_at_random, length_batches, mean_loss
from transformer.training.corpus import Pair, read_pairs
from transformer.training.examples import Examples, spelled
from transformer.training.loop import Recipe
from transformer.training.scoring import score
from transformer.training.variation import carelessly

BEGINNERS = Path(__file__).parents[1] / "data" / "beginners.tsv"
TYPED: dict[str, Callable[[str], str]] = {"": str, "_careless": carelessly, "_capitals": str.upper}


def translation_scores(model: transformer.Model, pairs: list[Pair]) -> dict[str, float]:
    """The pairs have their English first."""
    found: dict[str, float] = {}
    for direction, source in (("zh_to_en", 1), ("en_to_zh", 0)):
        for way, typed in TYPED.items():
            if (direction, way) != ("zh_to_en", "_capitals"):
                outputs = [model.translate(typed(pair[:2][source])) for pair in pairs]
                scores = score(outputs, [pair[:2][1 - source] for pair in pairs], model.vocabulary.spelling)
                found |= {direction + way: scores.bleu} | ({} if way else {f"{direction}_chrf": scores.chrf})
    return {name: round(value, 1) for name, value in found.items()}


def validation_losses(model: transformer.Model, pairs: list[Pair]) -> dict[str, float]:
    """With dropout off, by where a BatchNorm's statistics come from. A LayerNorm's do not depend on any of it."""
    examples = Examples(pairs, spelled(pairs, model.vocabulary.spelling), model.vocabulary, model.max_tokens)
    generator, training = np.random.default_rng(0), with_own_norms(model.network, training=True)
    by_length = length_batches(examples, Recipe().batch_tokens, generator)
    at_random = dealt_at_random(by_length, generator)
    ways = {
        "inference": (model.network, at_random),
        "random_batches": (training, at_random),
        "sorted_batches": (training, by_length),
        "alone": (training, np.split(np.arange(len(examples)), len(examples))),
        "padding_counted": (with_own_norms(model.network, training=True, count_padding=True), at_random),
    }
    return {way: round(mean_loss(network, examples, batches), 2) for way, (network, batches) in ways.items()}


def beginners(model: transformer.Model) -> str:
    """A verdict holds only for the output that it was given to."""
    rows = [line.split("\t") for line in BEGINNERS.read_text(encoding="utf-8").splitlines()[1:]]
    verdicts = [verdict if model.translate(typed) == output else "unlabelled" for typed, output, verdict in rows]
    return f"{verdicts.count('yes')} of {len(rows)} acceptable, {verdicts.count('unlabelled')} with another output"


def main(valid: Path, test: Path) -> None:
    for name in TWINS.values():
        model = transformer.load(name)
        scores = translation_scores(model, read_pairs(test).pairs)
        figures = scores | {"validation_loss": validation_losses(model, read_pairs(valid).pairs)}
        (BUNDLED_FOLDER / name / "scores.json").write_text(json.dumps(figures, indent=2) + "\n", encoding="utf-8")
        print(name, sum(weight.numel() for weight in model.network.parameters()), "parameters", figures, flush=True)
    print("beginners' sentences:", beginners(transformer.load()))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
