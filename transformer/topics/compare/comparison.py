"""Puts two models' translations side by side, as tables in the visitor's language."""

import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from transformer.catalogue import phrase
from transformer.errors import InputError
from transformer.model import parts
from transformer.running.model import Model
from transformer.topics.compare import norms_math, scores_math, translations_math
from transformer.topics.compare.scores_math import Result, Row
from transformer.topics.compare.sentences import Pasted
from transformer.topics.compare.translations_math import Outcome, Translation
from transformer.training.scoring import sentence_chrf
from transformer.ui.spreadsheet import kept_as_text

LETTERS = "AB"
MOST_PROBLEMS_SHOWN = 5


class Comparison(NamedTuple):
    models: Sequence[Model]
    rows: tuple[Row, ...]  # the sentences that both models could read
    problems: dict[int, InputError]  # why the other lines were left out
    headers: list[int]
    samples: list[norms_math.Sample]  # for the charts

    @property
    def spelling(self) -> str:
        return scores_math.common_spelling(self.models)

    @property
    def labels(self) -> tuple[str, ...]:
        named = zip(LETTERS, self.models, strict=True)
        return tuple(f"{letter}: {model.name} ({parts.NORMS[model.config.norm].__name__})" for letter, model in named)


def compare(
    models: Sequence[Model],
    pasted: Pasted,
    once: Callable[..., dict[str, Outcome]] = operator.call,
    progress: Callable[[float], object] = lambda done: None,
) -> Comparison:
    """Reports its progress before each batch. If `once` caches the batches, it can go on after an interruption."""
    for model in models:
        translations_math.require_translator(model)
    batches = translations_math.in_batches([each.text for each in pasted.sentences])
    outcomes: list[dict[str, Outcome]] = [{}, {}]
    for number, batch in enumerate(batches):
        for side, model in enumerate(models):
            progress((number + side / 2) / len(batches))
            outcomes[side] |= once(translations_math.translate, model, batch)

    rows, pairs, problems = [], [], dict(pasted.problems)
    for line, text, reference in pasted.sentences:
        match outcomes[0][text], outcomes[1][text]:
            case Translation() as first, Translation() as second:
                rows.append(Row(line, text, reference, (first.output, second.output)))
                pairs.append((first, second))
            case (InputError() as error, _) | (_, InputError() as error):
                problems[line] = error
    samples = norms_math.samples(list(zip(*pairs, strict=True))) if pairs else []
    return Comparison(models, tuple(rows), problems, pasted.headers, samples)


def remarks(comparison: Comparison, language: str) -> list[str]:
    """What was not compared, and why; and which model has not been trained."""
    problems = sorted(comparison.problems.items())
    said = [phrase("compare.left_out", language, line=line, reason=why.message(language)) for line, why in problems]
    if rest := [str(line) for line, _ in problems[MOST_PROBLEMS_SHOWN:]]:
        said[MOST_PROBLEMS_SHOWN:] = [phrase("compare.also_left_out", language, lines=", ".join(rest))]
    if comparison.headers:
        said.append(phrase("compare.headers", language, lines=", ".join(map(str, comparison.headers))))
    untrained = dict.fromkeys(model.name for model in comparison.models if not model.trained)
    return said + [phrase("compare.untrained", language, model=name) for name in untrained]


def summary(rows: Sequence[Row], language: str) -> str:
    different = sum(row.outputs[0] != row.outputs[1] for row in rows)
    return phrase("compare.summary", language, different=different, count=len(rows))


def verdict(result: Result, language: str) -> str:
    lead, (low, high) = result.scores[0].bleu - result.scores[1].bleu, result.interval
    finding = phrase(f"compare.verdict_{result.verdict}", language, fewest=scores_math.FEWEST_FOR_A_TEST)
    if result.verdict not in ("same", "too_few"):
        finding += phrase("compare.interval", language, lead=lead, low=low, high=high).replace("-", "−")
    return phrase("compare.verdict", language, direction=phrase(f"compare.{result.direction}", language), text=finding)


def score_table(results: Sequence[Result], language: str) -> pd.DataFrame:
    heading = phrase("compare.direction", language)
    return pd.DataFrame(
        {
            heading: f"{phrase(f'compare.{each.direction}', language)} ({each.sentences})",
            **{f"BLEU {letter}": f"{scores.bleu:.1f}" for letter, scores in zip(LETTERS, each.scores, strict=True)},
            **{f"chrF {letter}": f"{scores.chrf:.1f}" for letter, scores in zip(LETTERS, each.scores, strict=True)},
        }
        for each in results
    )


def sentence_table(rows: Sequence[Row], names: Sequence[str], spelling: str, language: str) -> pd.DataFrame:
    columns: dict[str, list[object]] = {
        phrase("compare.line", language): [row.line for row in rows],
        phrase("compare.sentence", language): [row.text for row in rows],
        **{name: [row.outputs[side] for row in rows] for side, name in enumerate(names)},
        phrase("compare.difference", language): [_difference(*row.outputs) for row in rows],
    }
    if any(row.reference for row in rows):
        columns[phrase("compare.reference", language)] = [row.reference for row in rows]
        for side, letter in enumerate(LETTERS):
            columns[f"chrF {letter}"] = [
                round(sentence_chrf(row.outputs[side], row.reference, spelling), 1) if row.reference else None
                for row in rows
            ]
    return kept_as_text(pd.DataFrame(columns))


def _difference(first: str, second: str) -> str:
    return " | ".join(f"{old or '∅'} → {new or '∅'}" for old, new in translations_math.differences(first, second))
