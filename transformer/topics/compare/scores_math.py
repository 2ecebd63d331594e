"""BLEU and chrF of two models, and whether their difference exceeds chance."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from transformer.running.model import Model
from transformer.text.spelling import SPELLINGS, has_chinese
from transformer.training.scoring import Scores, is_unspaced, resampled_bleu, score

FEWEST_FOR_A_TEST = 20  # with fewer sentences, the bootstrap finds too many differences that are not there


class Row(NamedTuple):
    line: int
    text: str
    reference: str
    outputs: tuple[str, str]


class Result(NamedTuple):
    """Of the sentences that go in one direction."""

    direction: str
    sentences: int
    scores: tuple[Scores, Scores]
    interval: tuple[float, float]  # holds the first's BLEU minus the second's, in 95% of the resamples
    verdict: Literal["same", "too_few", "chance", "first", "second"]


def common_spelling(models: Sequence[Model]) -> str:
    """The plainer of their spellings, so that both are held against the same references."""
    return max((model.vocabulary.spelling for model in models), key=list(SPELLINGS).index)


def direction_of(row: Row) -> str:
    """BLEU counts characters in Chinese and words in English, so one score for both would mean nothing."""
    if has_chinese(row.reference):
        return "into_chinese"
    return "unspaced" if is_unspaced(row.reference) else "from_chinese" if has_chinese(row.text) else "spaced"


def results(rows: Sequence[Row], spelling: str) -> list[Result]:
    directions: dict[str, list[Row]] = {}
    for row in rows:
        if row.reference:
            directions.setdefault(direction_of(row), []).append(row)
    return [_result(direction, group, spelling) for direction, group in directions.items()]


def _result(direction: str, rows: Sequence[Row], spelling: str) -> Result:
    references = [row.reference for row in rows]
    first, second = ([row.outputs[side] for row in rows] for side in (0, 1))
    lead = resampled_bleu(first, references, spelling) - resampled_bleu(second, references, spelling)
    low, high = np.percentile(lead, [2.5, 97.5]).tolist()
    scores = score(first, references, spelling), score(second, references, spelling)
    result = Result(
        direction, len(rows), scores, (low, high), "first" if low > 0 else "second" if high < 0 else "chance"
    )
    if first == second:
        return result._replace(verdict="same")
    return result._replace(verdict="too_few") if len(rows) < FEWEST_FOR_A_TEST else result
