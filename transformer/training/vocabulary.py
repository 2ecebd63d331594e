"""Learns a joint vocabulary: words and word pieces, single Chinese characters, and bytes for the rest."""

import json
from collections import Counter
from collections.abc import Sequence

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

from transformer.checkpoints.folder import CONTROL_TOKENS

BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]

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


def learn_vocabulary(sentences: Sequence[str], size: int) -> Tokenizer:
    # A character seen once is left to the byte tokens, so that they are trained too.
    counts = Counter("".join(sentences).replace(" ", "▁"))
    alphabet = sorted({"▁"} | {character for character, count in counts.most_common(size * 2 // 3) if count > 1})
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        min_frequency=2,
        special_tokens=[*CONTROL_TOKENS.values(), *BYTE_TOKENS],
        initial_alphabet=alphabet,
        limit_alphabet=len(alphabet),
        show_progress=False,
    )
    learner = empty_tokenizer(models.BPE())
    learner.train_from_iterator(sentences, trainer)

    # Rebuilt without "special" tokens, so that a typed <s> is ordinary text.
    learned = json.loads(learner.to_str())["model"]
    merges = [(left, right) for left, right in learned["merges"]]
    return empty_tokenizer(models.BPE(learned["vocab"], merges, byte_fallback=True))
