"""BLEU and chrF of translations."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from transformer.errors import InputError
from transformer.running.model import Model
from transformer.text.spelling import SPELLINGS, has_chinese
from transformer.training.corpus import Pair

# Other scripts that put no spaces between words: Thai, Lao, Tibetan, Myanmar, Khmer, and Japanese kana.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3041-\u30fa\uff66-\uff9d]")


class Scores(NamedTuple):
    bleu: float
    chrf: float
    signature: str  # sacreBLEU's, of the BLEU score


def translations(model: Model, pairs: Iterable[Pair], side: int) -> Iterator[str]:
    """Greedy, from the first (0) or the second (1) sentence of each pair."""
    for pair in pairs:
        try:
            yield model.translate(pair[:2][side])
        except InputError as error:
            raise InputError("bad_sentence", path=pair.path, line=pair.line, reason=error) from error


def score(outputs: Iterable[str], references: Sequence[str], spelling: str) -> Scores:
    """Both get the model's spelling, the only one that it can write. Unspaced scripts are scored by character."""
    written, wanted = ([SPELLINGS[spelling](text) for text in texts] for texts in (outputs, references))
    unspaced = [text for text in wanted if has_chinese(text) or _UNSPACED.search(text)]
    by_character = "char" if sum(bool(_UNSPACED.search(text)) for text in unspaced) > len(unspaced) / 10 else "zh"
    bleu = BLEU(tokenize=by_character if len(unspaced) > len(wanted) / 2 else "13a")
    scores = [metric.corpus_score(written, [wanted]).score for metric in (bleu, CHRF())]
    return Scores(scores[0], scores[1], str(bleu.get_signature()))
