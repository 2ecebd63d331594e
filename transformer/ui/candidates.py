"""The likeliest next tokens, as bars and in digits."""

from collections.abc import Sequence

from torch import Tensor

from transformer.text.vocabulary import Vocabulary
from transformer.trace.trace import Trace
from transformer.ui.digits import Writer, isolated
from transformer.ui.panel import Payload

CANDIDATES = 8


def candidate_bars(
    probabilities: Tensor, chosen: int, vocabulary: Vocabulary, after: Sequence[int], count: int = CANDIDATES
) -> list[Payload]:
    """The likeliest tokens, and the chosen one even if it is not among them."""
    tokens = probabilities.topk(min(count, len(probabilities))).indices.tolist()
    return [
        {
            "label": vocabulary.label(token, after),
            "values": [probabilities[token].nan_to_num().item()],
            "id": token,
            "chosen": token == chosen,
        }
        for token in (tokens if chosen in tokens else [*tokens[:-1], chosen])
    ]


def guess_in_digits(probe: Trace, token: int, label: str, writer: Writer) -> list[Payload]:
    """The probe's own numbers are in no step of the walkthrough, so they lead nowhere."""
    return [
        writer.line(f"{symbol}[{isolated(label)}]", probe.explain(step, (0, 0, token)).expression) | {"leads": None}
        for symbol, step in (("L", "logits"), ("P", "probabilities"))
    ]
