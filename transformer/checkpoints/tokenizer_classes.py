"""What each tokenizer class of `transformers` does around a vocabulary, whatever else its tokenizer.json says."""

from collections.abc import Callable
from typing import NamedTuple

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from transformer.checkpoints.files import Settings
from transformer.errors import InputError

AS_SAVED = ("PreTrainedTokenizer", "TokenizersBackend")
QWEN_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


class TokenizerClass(NamedTuple):
    kind: str  # of vocabulary; see `kind_of`
    set_up: Callable[[Tokenizer, Settings], None]
    tokens: dict[str, str]  # its control tokens, unless the settings name others


def kind_of(tokenizer: Tokenizer) -> str:
    if isinstance(tokenizer.model, models.BPE):
        return "BPE of bytes" if tokenizer.token_to_id("Ġ") is not None else "BPE"
    return type(tokenizer.model).__name__


def frame(tokenizer: Tokenizer, first: str | None, last: str | None, *, between: int = 1) -> None:
    """Between the two texts of a pair, `last` stands `between` times."""
    ends = [(each, tokenizer.token_to_id(each)) for each in (first, last) if each]
    for token, number in ends:
        if number is None:
            raise InputError("missing_token", token=token)
    one, pair = (list(filter(None, [first, "$A", *more, last])) for more in ([], [*[last] * between, "$B"]))
    tokenizer.post_processor = processors.TemplateProcessing(one, pair, ends)


def bert(tokenizer: Tokenizer, options: Settings) -> None:
    tokenizer.normalizer = normalizers.BertNormalizer(
        handle_chinese_chars=options.get("tokenize_chinese_chars", True),
        strip_accents=options.get("strip_accents"),
        lowercase=options.get("do_lower_case", True),
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    frame(tokenizer, options["cls_token"], options["sep_token"])


def gpt2(tokenizer: Tokenizer, options: Settings) -> None:
    tokenizer.normalizer, tokenizer.decoder = None, decoders.ByteLevel()
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=options.get("add_prefix_space", False))


def roberta(tokenizer: Tokenizer, options: Settings) -> None:
    gpt2(tokenizer, options)
    frame(tokenizer, options["cls_token"], options["sep_token"], between=2)


def qwen2(tokenizer: Tokenizer, options: Settings) -> None:
    tokenizer.normalizer, tokenizer.decoder = normalizers.NFC(), decoders.ByteLevel()
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=options.get("add_prefix_space", False), use_regex=False)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Split(Regex(QWEN_WORDS), "isolated"), as_bytes])


def llama(tokenizer: Tokenizer, options: Settings) -> None:
    scheme = "never" if not options.get("add_prefix_space", True) else "always" if options.get("legacy") else "first"
    tokenizer.normalizer, tokenizer.pre_tokenizer = None, pre_tokenizers.Metaspace(prepend_scheme=scheme, split=False)
    tokenizer.model.byte_fallback = True


def _sentence_pieces(tokenizer: Tokenizer, scheme: str) -> None:
    """Of the saved normalizers, only SentencePiece's own table is kept."""
    saved = tokenizer.normalizer
    steps = [saved[at] for at in range(len(saved))] if isinstance(saved, normalizers.Sequence) else [saved]
    tokenizer.normalizer = next((each for each in steps if isinstance(each, normalizers.Precompiled)), None)
    words = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace(prepend_scheme=scheme)]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(words)


def t5(tokenizer: Tokenizer, options: Settings) -> None:
    _sentence_pieces(tokenizer, "always")
    frame(tokenizer, None, options["eos_token"])


def xlm_roberta(tokenizer: Tokenizer, options: Settings) -> None:
    _sentence_pieces(tokenizer, "always" if options.get("add_prefix_space", True) else "never")
    frame(tokenizer, options["bos_token"], options["eos_token"], between=2)


def _named(**tokens: str) -> dict[str, str]:
    return {f"{role}_token": token for role, token in tokens.items()}


_END = "<|endoftext|>"
_ROBERTA = _named(bos="<s>", cls="<s>", eos="</s>", sep="</s>", unk="<unk>", pad="<pad>", mask="<mask>")
_BERT = TokenizerClass("WordPiece", bert, _named(unk="[UNK]", sep="[SEP]", pad="[PAD]", cls="[CLS]", mask="[MASK]"))
CLASSES = {
    "BertTokenizer": _BERT,
    "DistilBertTokenizer": _BERT,
    "GPT2Tokenizer": TokenizerClass("BPE of bytes", gpt2, _named(unk=_END, bos=_END, eos=_END)),
    "RobertaTokenizer": TokenizerClass("BPE of bytes", roberta, _ROBERTA),
    "Qwen2Tokenizer": TokenizerClass("BPE of bytes", qwen2, _named(unk=_END, eos=_END, pad=_END)),
    "LlamaTokenizer": TokenizerClass("BPE", llama, _named(unk="<unk>", bos="<s>", eos="</s>")),
    "T5Tokenizer": TokenizerClass("Unigram", t5, _named(eos="</s>", unk="<unk>", pad="<pad>")),
    "XLMRobertaTokenizer": TokenizerClass("Unigram", xlm_roberta, _ROBERTA),
}


def class_for(tokenizer: Tokenizer, declared: str | None, usual: str) -> TokenizerClass:
    """`usual` is that of the model's family. It is passed over if the vocabulary is of another kind."""
    kind, name = kind_of(tokenizer), (declared or usual).removesuffix("Fast")
    if name in CLASSES and CLASSES[name].kind == kind:
        return CLASSES[name]
    if declared is None and kind == _BERT.kind:
        return _BERT
    if declared is None and kind == "BPE of bytes" and tokenizer.pre_tokenizer is None:  # from a bare vocab.json
        return CLASSES["GPT2Tokenizer"]
    if declared is None or name in AS_SAVED or (name, kind) == ("LlamaTokenizer", "BPE of bytes"):
        return TokenizerClass(kind, lambda *_: None, {})
    raise InputError("unsupported_setting", name="tokenizer_class", value=declared)
