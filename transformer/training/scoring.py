"""BLEU of a model's greedy translations."""

from collections.abc import Iterable, Sequence

from sacrebleu.metrics.bleu import BLEU

from transformer.spelling import has_chinese, simplified


def bleu(translations: Iterable[str], references: Sequence[str], simplify: bool) -> tuple[float, str]:
    """The corpus score and sacreBLEU's signature. Chinese is scored character by character."""
    chinese = sum(map(has_chinese, references)) > len(references) / 2
    metric = BLEU(tokenize="zh" if chinese else "13a")
    score = metric.corpus_score(list(translations), [[simplified(each) if simplify else each for each in references]])
    return score.score, str(metric.get_signature())
