"""BLEU and chrF of translations."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from transformer.errors import InputError
from transformer.running.model import Model
from transformer.text.spelling import SPELLINGS, has_chinese
from transformer.training.corpus import Pair

TRANSLATED_AT_ONCE = 100
RESAMPLES, SEED = 1000, 12345  # as in sacreBLEU's own bootstrap

# Other scripts that put no spaces between words: Thai, Lao, Tibetan, Myanmar, Khmer, and Japanese kana.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3041-\u30fa\uff66-\uff9d]")


class Scores(NamedTuple):
    bleu: float
    chrf: float
    signature: str  # sacreBLEU's, of the BLEU score


def translations(model: Model, pairs: Iterable[Pair], side: int) -> Iterator[str]:
    """Greedy, from the first (0) or the second (1) sentence of each pair."""
    waiting = iter(pairs)
    while batch := list(islice(waiting, TRANSLATED_AT_ONCE)):
        read = []
        for pair in batch:
            try:
                read.append(model.read(pair[:2][side]))
            except InputError as error:
                raise InputError("bad_sentence", path=pair.path, line=pair.line, reason=error) from error
        yield from (model.spell(new.ids) for new in model.write_batch(read))


def is_unspaced(text: str) -> bool:
    return has_chinese(text) or _UNSPACED.search(text) is not None


def score(outputs: Iterable[str], references: Sequence[str], spelling: str) -> Scores:
    """Both get the model's spelling, the only one that it can write. Unspaced scripts are scored by character."""
    written, wanted = _spelled(outputs, spelling), _spelled(references, spelling)
    bleu = _bleu_for(wanted)
    scores = [metric.corpus_score(written, [wanted]).score for metric in (bleu, CHRF())]
    return Scores(scores[0], scores[1], str(bleu.get_signature()))


def sentence_chrf(output: str, reference: str, spelling: str) -> float:
    written, wanted = _spelled((output, reference), spelling)
    return CHRF().sentence_score(written, [wanted]).score


def resampled_bleu(outputs: Sequence[str], references: Sequence[str], spelling: str) -> NDArray[np.float64]:
    """The bootstrap: BLEU of sets of as many sentences, drawn with replacement.

    Every call draws the same sets, so the results for two models are paired.
    """
    written, wanted = _spelled(outputs, spelling), _spelled(references, spelling)
    bleu = _bleu_for(wanted)
    alone = [bleu.corpus_score([output], [[reference]]) for output, reference in zip(written, wanted, strict=True)]
    counts = np.array([[*each.counts, *each.totals, each.sys_len, each.ref_len] for each in alone])
    draws = np.random.default_rng(SEED).choice(len(counts), size=(RESAMPLES, len(counts)))
    sums = (counts[drawn].sum(axis=0).tolist() for drawn in draws)  # BLEU adds up counts, not sentences' scores
    return np.array([BLEU.compute_bleu(each[:4], each[4:8], each[8], each[9], "exp").score for each in sums])


def _spelled(texts: Iterable[str], spelling: str) -> list[str]:
    return [SPELLINGS[spelling](text) for text in texts]


def _bleu_for(references: Sequence[str]) -> BLEU:
    unspaced = list(filter(is_unspaced, references))
    by_character = "char" if sum(bool(_UNSPACED.search(text)) for text in unspaced) > len(unspaced) / 10 else "zh"
    return BLEU(tokenize=by_character if len(unspaced) > len(references) / 2 else "13a")
