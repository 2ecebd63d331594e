"""The page "Many sentences": 100 sentences against 100 single runs of each model, and 500 against 100."""

import random
from pathlib import Path

import transformer
from benchmarks.timing import race
from transformer.checkpoints.loading import TWINS
from transformer.topics.compare import comparison, norms_math, scores_math, sentences
from transformer.training.corpus import Pair, read_pairs

PAIRS = sorted((Path(__file__).parents[1] / "data" / "pairs").glob("*.tsv"))
MODELS = [transformer.load(name) for name in TWINS.values()]


def both_ways(count: int) -> list[Pair]:
    """Different sentences, half of them in each language."""
    pairs = {pair.first: pair for path in PAIRS for pair in read_pairs(path).pairs}
    drawn = random.Random(0).sample(list({pair.second: pair for pair in pairs.values()}.values()), count)
    return [pair._replace(first=pair.second, second=pair.first) if at % 2 else pair for at, pair in enumerate(drawn)]


def page(pairs: list[Pair], with_charts: bool) -> None:
    """What the page computes, with nothing cached."""
    pasted = sentences.read("\n".join(f"{pair.first}\t{pair.second}" for pair in pairs))
    found = comparison.compare(MODELS, pasted)
    assert len(found.rows) == len(pairs)
    scores_math.results(found.rows, found.spelling)
    comparison.sentence_table(found.rows, found.labels, found.spelling, "en")
    if with_charts:
        for model, sample in zip(MODELS, found.samples, strict=True):
            norms_math.movement(model, sample)
            norms_math.statistics(model, sample)


def main() -> None:
    many = both_ways(500)
    few = many[:100]
    passes = {
        "100 single runs": lambda: [model.run(pair.first).output for model in MODELS for pair in few],
        "100, table and scores": lambda: page(few, with_charts=False),
        "500, table and scores": lambda: page(many, with_charts=False),
        "100, with the charts": lambda: page(few, with_charts=True),
        "500, with the charts": lambda: page(many, with_charts=True),
    }
    times = race(passes, rounds=3, warm_up=1)
    for name, milliseconds in times.items():
        print(f"{name}: {milliseconds / 1000:.2f} s")
    for part in ("table and scores", "with the charts"):
        hundred = times[f"100, {part}"]
        print(f"{part}: 100 take {hundred / times['100 single runs']:.2f} of the single runs' time (at most 0.33)")
        print(f"{part}: 500 take {times[f'500, {part}'] / hundred:.1f} times as long as 100 (at most 6)")


if __name__ == "__main__":
    main()
