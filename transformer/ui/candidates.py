"""The likeliest next tokens, as bars and in digits."""

from collections.abc import Sequence

from torch import Tensor

from transformer.text.vocabulary import Vocabulary
from transformer.trace.trace import Trace
from transformer.ui.digits import Writer, isolated
from transformer.ui.protocol import Bar, WrittenLine

CANDIDATES = 8


def candidate_bars(
    probabilities: Tensor, chosen: int, vocabulary: Vocabulary, after: Sequence[int], count: int = CANDIDATES
) -> list[Bar]:
    """The likeliest tokens, and the chosen one even if it is not among them."""
    tokens = probabilities.topk(min(count, len(probabilities))).indices.tolist()
    return [
        Bar(
            vocabulary.label(token, after),
            [probabilities[token].nan_to_num().item()],
            token=token,
            chosen=token == chosen,
        )
        for token in (tokens if chosen in tokens else [*tokens[:-1], chosen])
    ]


def guess_in_digits(probe: Trace, token: int, label: str, writer: Writer) -> list[WrittenLine]:
    """The probe's own numbers are in no step of the walkthrough, so they lead nowhere."""
    lines = [
        writer.line(f"{symbol}[{isolated(label)}]", probe.explain(step, (0, 0, token)).expression)
        for symbol, step in (("L", "logits"), ("P", "probabilities"))
    ]
    for line in lines:
        line.leads = None
    return lines
