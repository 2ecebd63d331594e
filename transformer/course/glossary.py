"""The terms of the course: where each is introduced, its symbols, and how to find it in a text."""

import re
from typing import Any, NamedTuple

from transformer.catalogue import phrase


class Term(NamedTuple):
    stop: str  # of the course; no earlier stop uses the term
    ours: str = ""
    courses: str = ""  # its symbol in the many courses that put tokens in columns


TERMS = {
    "seq2seq": Term("whole"),
    "encoder": Term("whole"),
    "decoder": Term("whole"),
    "attention": Term("whole"),
    "token": Term("tokens", "id", "xⁱ"),
    "vocabulary": Term("tokens"),
    "bpe": Term("tokens"),
    "embedding": Term("embedding", "X", "aⁱ; I = [a¹ … aⁿ] = Xᵀ"),
    "feature": Term("embedding"),
    "parameter": Term("embedding", "W_Q, W_K, W_V", "W^(q), W^(k), W^(v)"),
    "cosine": Term("embedding"),
    "logits": Term("pick", "L"),
    "softmax": Term("pick"),
    "greedy": Term("pick"),
    "rnn": Term("waiting"),
    "cnn": Term("waiting"),
    "self_attention": Term("waiting"),
    "gradient": Term("reach", "∇"),
    "linear": Term("q", "W, b"),
    "query": Term("q", "Q", "qⁱ = W^(q) aⁱ"),
    "head": Term("q"),
    "key": Term("k", "K", "kⁱ = W^(k) aⁱ"),
    "value": Term("v", "V", "vⁱ = W^(v) aⁱ"),
    "dot_product": Term("scores", "A = QKᵀ; A′ = A / √d", "A = KᵀQ"),
    "weight": Term("root_d", "Â", "Â (α̂ᵢⱼ)"),
    "padding": Term("norm_sentences", "M_pad"),
    "output": Term("heads", "O = ÂV", "bⁱ; O = VÂ"),
    "multi_head": Term("concat", "C; Z = C W_O"),
    "positions": Term("order", "T, PE; X′ = X + T", "eⁱ; tⁱ"),
    "residual": Term("residual"),
    "sublayer": Term("residual"),
    "layer_norm": Term("normalized", "X̂"),
    "gain": Term("normalized"),
    "feed_forward": Term("hidden", "R", "rⁱ"),
    "activation": Term("hidden", "H′"),
    "batch": Term("norm_table"),
    "batch_norm": Term("norm_table"),
    "modes": Term("norm_sentences"),
    "dropout": Term("norm_sentences"),
    "causal_mask": Term("masked", "M_causal; A″"),
    "cross_attention": Term("cross_k"),
    "sampling": Term("sampling"),
    "temperature": Term("sampling"),
    "beam": Term("beam"),
    "forcing": Term("forcing"),
    "loss": Term("forcing", "ℓ"),
    "lens": Term("lens"),
    "backward": Term("backward"),
    "learning_rate": Term("backward", "η"),
    "validation": Term("twins"),
    "bleu": Term("twins"),
    "cache": Term("cache"),
    "pre_norm": Term("changes"),
    "rms_norm": Term("changes"),
    "rotary": Term("changes"),
    "grouped": Term("changes"),
    "swiglu": Term("changes"),
}


def spellings(language: str) -> dict[str, str]:
    """Each way of writing a term, in lower case → the term."""
    return {each.lower(): key for key in TERMS for each in phrase(f"glossary.{key}_spelled", language).split("|")}


def pattern(language: str) -> str:
    """For Python and JavaScript alike. Its one group is a quotation, or else the longest spelling."""
    ways = sorted(spellings(language), key=len, reverse=True)
    whole_words = [f"(?<![a-z-]){each}(?![a-z-])" if each.isascii() else each for each in map(re.escape, ways)]
    return f"(“[^”]*”|{'|'.join(whole_words)})"


def entries(language: str) -> dict[str, Any]:
    terms = {
        key: {
            "name": phrase(f"glossary.{key}", language),
            "text": phrase(f"glossary.{key}_text", language),
            "symbols": phrase("glossary.symbols", language, **term._asdict()) if term.courses else term.ours,
            "stop": term.stop,
        }
        for key, term in TERMS.items()
    }
    return {"terms": terms, "spellings": spellings(language), "pattern": pattern(language)}
