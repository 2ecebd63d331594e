"""Learns a joint vocabulary: words and word pieces, single Chinese characters, and bytes for the rest."""

import json
from collections import Counter
from collections.abc import Iterable

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

from transformer.checkpoints.folder import CONTROL_TOKENS

BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]
LOWER_CASE_EVERY = 5  # so that "i" and "tom" get tokens too; odd, to reach both sides of the pairs

# A word with its leading space (▁), or else one character. No merge crosses these cuts.
PIECE = r"▁?[\p{L}\p{M}&&[^\p{Han}]]+(?:'[a-z]+)?|▁?."


def empty_tokenizer(model: models.BPE) -> Tokenizer:
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁"), normalizers.Replace(Regex(r"^▁(?=\p{Han})"), "")]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(PIECE), "isolated")
    tokenizer.decoder = decoders.Sequence([decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()])
    return tokenizer


def learn_vocabulary(sentences: Iterable[str], size: int) -> Tokenizer:
    texts, counts = [], Counter[str]()
    for number, sentence in enumerate(sentences):
        texts += [sentence] if number % LOWER_CASE_EVERY else [sentence, sentence.lower()]
        counts.update(sentence)

    # A character seen once, or once in a million, is left to the byte tokens, so that they are trained too.
    rare = max(1, counts.total() // 1_000_000)
    common = {character for character, count in counts.most_common(size * 2 // 3) if count > rare}
    alphabet = sorted(common - {" "} | {"▁"})
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        min_frequency=2,
        special_tokens=[*CONTROL_TOKENS.values(), *BYTE_TOKENS],
        initial_alphabet=alphabet,
        limit_alphabet=len(alphabet),
        show_progress=False,
    )
    learner = empty_tokenizer(models.BPE())
    learner.train_from_iterator(texts, trainer)

    # Rebuilt without "special" tokens, so that a typed <s> is ordinary text.
    learned = json.loads(learner.to_str())["model"]
    merges = [(left, right) for left, right in learned["merges"]]
    return empty_tokenizer(models.BPE(learned["vocab"], merges, byte_fallback=True))
