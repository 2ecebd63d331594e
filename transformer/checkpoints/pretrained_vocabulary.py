"""The tokenizer of a pretrained checkpoint. It gives the ids that `transformers` does, but typed text stays text."""

import json
from functools import cache, partial
from pathlib import Path
from typing import Any

from tokenizers import AddedToken, Tokenizer, models

from transformer.checkpoints import files
from transformer.checkpoints.families.family import Family
from transformer.checkpoints.tokenizer_classes import class_for, frame
from transformer.errors import InputError
from transformer.model.config import Config
from transformer.text.chat import ChatTemplate
from transformer.text.vocabulary import Vocabulary

TEMPLATE = "chat_template.jinja"
_FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")
# Settings that change the tokens in `transformers`, and that we do not implement.
_NEVER: files.Settings = {"fix_mistral_regex": False, "mistral_format": False, "fast_tokenizer_files": []} | {
    "auto_map": {}, "gguf_file": None, "vocab": None, "merges": None, "post_processor": None, "unk_id": None,
    "continuing_subword_prefix": "", "end_of_word_suffix": "",
}  # fmt: skip


def read_vocabulary(
    folder: Path, model_folder: Path, settings: files.Settings, family: Family, config: Config
) -> Vocabulary:
    """The tokenizer is in `folder`. The settings for generation are in `model_folder`."""
    given = files.optional_json(folder / "tokenizer_config.json")
    files.refuse_others(given, _NEVER)
    if "added_tokens_decoder" not in given:
        given |= files.optional_json(folder / "special_tokens_map.json")
    path, tokenizer = _as_saved(folder)
    with files.reading(path):
        declared = (
            None if family.always_its_tokenizer else given.get("tokenizer_class") or settings.get("tokenizer_class")
        )
        kind = class_for(tokenizer, declared, family.tokenizer)
        options = kind.tokens | {name: _content(value) for name, value in given.items() if value is not None}
        named = {name: each for name, each in options.items() if name.endswith("_token") and isinstance(each, str)}
        _add_tokens(tokenizer, folder, given, named)
        if path.name != "tokenizer.json":
            frame(
                tokenizer,
                *(named.get(f"{end}_token") if given.get(f"add_{end}_token") else None for end in ("bos", "eos")),
            )
        kind.set_up(tokenizer, options)
        has_separator = named.get("sep_token") in tokenizer.encode("").tokens
        if has_separator and not config.encoder_layers:  # a prompt is to be continued, so it must not end
            frame(tokenizer, named.get("cls_token"), None)
    files.check_vocabulary(max(tokenizer.get_vocab().values()), config)

    def id_of(role: str) -> int | None:
        return tokenizer.token_to_id(named.get(f"{role}_token", ""))

    start, given_ends = _start_and_ends(model_folder, settings, config)
    separator = id_of("sep") if has_separator else None
    ends = tuple(dict.fromkeys(each for each in (separator, *given_ends) if each is not None))
    mask = None if config.decoder_layers or config.classes else id_of("mask")
    saved = tokenizer.to_str()
    description = json.loads(saved)
    special = {token["id"]: token["content"] for token in description["added_tokens"] if token["special"]}
    unknown = description["model"].get("unk_id", tokenizer.token_to_id(description["model"].get("unk_token") or ""))
    return Vocabulary(
        _for_plain_text(description, special, mask),
        special,
        start,
        ends,
        unknown,
        mask,
        with_controls=cache(partial(Tokenizer.from_str, saved)),
        template=None if config.encoder_layers else _template(folder, given, named),
        reads_pairs=has_separator and not config.decoder_layers,
    )


def _content(token: Any) -> Any:
    return token.get("content", token) if isinstance(token, dict) else token


def _as_saved(folder: Path) -> tuple[Path, Tokenizer]:
    path = next(filter(Path.is_file, (folder / name for name in files.TOKENIZERS)), None)
    if path is None:
        raise InputError("no_tokenizer", path=folder)
    with files.reading(path):
        if path.name == "vocab.txt":
            return path, Tokenizer(models.WordPiece.from_file(str(path), unk_token="[UNK]"))
        if path.name == "vocab.json":
            return path, Tokenizer(models.BPE.from_file(str(path), str(folder / "merges.txt")))
        tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return path, tokenizer


def _add_tokens(tokenizer: Tokenizer, folder: Path, given: files.Settings, named: dict[str, str]) -> None:
    """Those that the other files add to the vocabulary, or mark as control tokens."""
    listed = given.get("extra_special_tokens") or given.get("additional_special_tokens") or []
    controls = [*named.values(), *map(_content, listed.values() if isinstance(listed, dict) else listed)]
    added = {int(number): token for number, token in given.get("added_tokens_decoder", {}).items()}
    if "added_tokens_decoder" not in given:
        older = files.optional_json(folder / "added_tokens.json")
        added = {number: {"content": each, "special": each in controls} for each, number in older.items()}
        added = {number: token for number, token in added.items() if number not in tokenizer.get_added_tokens_decoder()}
    for number, token in tokenizer.get_added_tokens_decoder().items():
        if "added_tokens_decoder" in given and number not in added and not token.special:  # the two files disagree
            raise InputError("unsupported_setting", name=token.content, value=number)
    tokenizer.add_tokens([_added(token) for _, token in sorted(added.items())])
    for number, token in added.items():
        if tokenizer.token_to_id(token["content"]) != number:
            raise InputError("unsupported_setting", name=token["content"], value=number)

    known = {token.content: token for token in tokenizer.get_added_tokens_decoder().values()}
    for content in controls:
        if tokenizer.token_to_id(content) is not None and not (content in known and known[content].special):
            flags = {flag: getattr(known[content], flag) for flag in _FLAGS} if content in known else {}
            flags = next(
                (each for each in given.values() if isinstance(each, dict) and each.get("content") == content), flags
            )
            tokenizer.add_special_tokens([_added(flags | {"content": content, "special": True})])


def _added(token: files.Settings) -> AddedToken:
    return AddedToken(token["content"], **{flag: token[flag] for flag in _FLAGS if flag in token})


def _start_and_ends(folder: Path, settings: files.Settings, config: Config) -> tuple[int, list[int]]:
    generating = files.optional_json(folder / "generation_config.json")
    with files.reading(folder / "config.json"):
        starts = [
            each.get(name) for name in ("decoder_start_token_id", "pad_token_id") for each in (generating, settings)
        ]
        start = int(next((each for each in starts if each is not None), 0))
        ends = generating.get("eos_token_id", settings.get("eos_token_id"))
        ends = [int(end) for end in (ends if isinstance(ends, list) else [ends]) if end is not None]
    if config.encoder_layers and config.decoder_layers and not 0 <= start < config.vocab_size:
        raise InputError("bad_setting", name="decoder_start_token_id", value=start)
    return start, [end for end in ends if 0 <= end < config.vocab_size]


def _for_plain_text(description: files.Settings, special: dict[int, str], mask: int | None) -> Tokenizer:
    """No text becomes a control token, except the mask: it is how a person asks for a word."""
    model = description["model"]
    if model.get("type") == "Unigram":  # its pieces include "</s>"; with a space in front, no text matches it
        hidden = {number for number in special if number != mask and number < len(model["vocab"])}
        for number in hidden:
            model["vocab"][number][0] = f" {special[number]}"
        description["added_tokens"] = [token for token in description["added_tokens"] if token["id"] not in hidden]
    for token in description["added_tokens"]:
        token["special"] &= token["id"] != mask
    tokenizer = Tokenizer.from_str(json.dumps(description))
    tokenizer.encode_special_tokens = True
    return tokenizer


def _template(folder: Path, given: files.Settings, named: dict[str, str]) -> ChatTemplate | None:
    source = given.get("chat_template")
    if (folder / TEMPLATE).is_file():
        with files.reading(folder / TEMPLATE):
            source = (folder / TEMPLATE).read_text(encoding="utf-8")
    elif isinstance(source, list):
        with files.reading(folder / "tokenizer_config.json"):
            source = {each["name"]: each["template"] for each in source}.get("default")
    return ChatTemplate(source, tuple(named.items())) if isinstance(source, str) else None
