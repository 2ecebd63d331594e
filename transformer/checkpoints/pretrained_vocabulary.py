"""The tokenizer of a pretrained checkpoint, set so that typed text stays text."""

import json
from pathlib import Path

from tokenizers import Tokenizer, normalizers, pre_tokenizers
from tokenizers.implementations import BaseTokenizer, BertWordPieceTokenizer, ByteLevelBPETokenizer

from transformer.checkpoints import files
from transformer.model.config import Config
from transformer.text.vocabulary import Vocabulary

MASK = "[MASK]"  # the one control token that can be typed: it is how a person asks BERT for a word


def read_vocabulary(folder: Path, settings: files.Settings, config: Config) -> Vocabulary:
    options = _optional_json(folder / "tokenizer_config.json")
    description = _description(folder)
    with files.reading(folder / "config.json"):
        ends = _optional_json(folder / "generation_config.json").get("eos_token_id", settings.get("eos_token_id"))
        ends = tuple(int(end) for end in (ends if isinstance(ends, list) else [ends]) if end is not None)
        start = settings.get("decoder_start_token_id") or settings.get("pad_token_id") or 0

    special = {token["id"]: token["content"] for token in description["added_tokens"] if token["special"]}
    model = description["model"]
    if model.get("type") == "Unigram":  # its pieces include "</s>"; with a space in front, no text matches it
        for number in special.keys() & range(len(model["vocab"])):
            model["vocab"][number][0] = f" {special[number]}"
        description["added_tokens"] = [token for token in description["added_tokens"] if not token["special"]]
    for token in description["added_tokens"]:
        token["special"] &= token["content"] != MASK
    tokenizer = Tokenizer.from_str(json.dumps(description))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True

    if settings["model_type"] == "t5":  # as in `transformers`, which makes no token of a trailing space
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
        )
    mask = tokenizer.token_to_id(MASK) if settings["model_type"] == "bert" else None
    if isinstance(tokenizer.normalizer, normalizers.BertNormalizer):
        tokenizer.normalizer = normalizers.BertNormalizer(
            handle_chinese_chars=options.get("tokenize_chinese_chars", tokenizer.normalizer.handle_chinese_chars),
            strip_accents=options.get("strip_accents", tokenizer.normalizer.strip_accents),
            lowercase=options.get("do_lower_case", tokenizer.normalizer.lowercase),
        )
    unknown = model.get("unk_id", tokenizer.token_to_id(model.get("unk_token") or ""))
    files.check_vocabulary(max(tokenizer.get_vocab().values()), config)
    return Vocabulary(tokenizer, special, start, ends, unknown, mask)


def _optional_json(path: Path) -> files.Settings:
    return files.read_json(path) if path.is_file() else {}


def _description(folder: Path) -> files.Settings:
    """The content of tokenizer.json, or its equal for the older vocabulary files."""
    path = next(filter(Path.is_file, (folder / name for name in ("tokenizer.json", "vocab.txt", "vocab.json"))), None)
    with files.reading(path or folder / "tokenizer.json"):
        assert path is not None
        tokenizer: Tokenizer | BaseTokenizer
        if path.name == "vocab.txt":
            tokenizer = BertWordPieceTokenizer(str(path))
        elif path.name == "vocab.json":
            tokenizer = ByteLevelBPETokenizer(str(path), str(folder / "merges.txt"))
            tokenizer.add_special_tokens(["<|endoftext|>"])
        else:
            tokenizer = Tokenizer.from_file(str(path))
        return dict(json.loads(tokenizer.to_str()))
