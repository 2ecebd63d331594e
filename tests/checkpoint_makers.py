"""Tiny random checkpoints, written by `transformers` itself."""

import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

LETTERS = "abcdefghijklmnopqrstuvwxyzTIG0123456789.,:'$<>/*-=+[]我有一只猫。"
WORDS = ["the", "cat", "saw", "dog"]
VOCAB_SIZE = 300

SIZES = {"hidden_size": 24, "num_attention_heads": 4, "num_hidden_layers": 2, "intermediate_size": 40}
DECODER = SIZES | {"num_key_value_heads": 2, "bos_token_id": 256, "eos_token_id": 256}
FAMILIES = {
    "bert": ("BertForMaskedLM", SIZES),
    "gpt2": ("GPT2LMHeadModel", {"n_embd": 24, "n_head": 4, "n_layer": 2, "bos_token_id": 256, "eos_token_id": 256}),
    "t5": (
        "T5ForConditionalGeneration",
        {"d_model": 24, "d_kv": 8, "d_ff": 40, "num_heads": 2, "num_layers": 2, "decoder_start_token_id": 0}
        | {"feed_forward_proj": "gated-gelu"},
    ),
    "llama": ("LlamaForCausalLM", DECODER),
    "qwen2": ("Qwen2ForCausalLM", DECODER),
    "qwen3": ("Qwen3ForCausalLM", DECODER | {"head_dim": 8}),
    "roberta": ("RobertaForMaskedLM", SIZES),
    "xlm-roberta": ("XLMRobertaForMaskedLM", SIZES),
    "distilbert": ("DistilBertForMaskedLM", {"dim": 24, "n_heads": 4, "n_layers": 2, "hidden_dim": 40}),
    "classifier": ("RobertaForSequenceClassification", SIZES | {"id2label": {0: "sad", 1: "so so", 2: "<b>glad"}}),
}
ON_EVERY_PAGE = ("bert", "gpt2", "t5", "llama", "qwen3", "classifier")  # between them, they have every kind of step
ROBERTAS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]


def tokenizer_of(family):
    if family in ("bert", "distilbert"):
        special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
        pieces = [*special, *WORDS, *LETTERS, *(f"##{letter}" for letter in LETTERS)]
        tokenizer = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(pieces)}, unk_token="[UNK]"))
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    elif family in ("t5", "xlm-roberta"):
        special = ["<pad>", "</s>", "<unk>", "<extra_id_0>"] if family == "t5" else ROBERTAS
        pieces = [(each, 0.0) for each in special] + [(each, -2.0) for each in ["▁", *LETTERS]]
        tokenizer = Tokenizer(
            models.Unigram([*pieces, *((f"▁{word}", -1.0) for word in WORDS)], unk_id=special.index("<unk>"))
        )
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        tokenizer.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    elif family == "llama2":
        special = ["<unk>", "<s>", "</s>"]
        pieces = [*special, *(f"<0x{byte:02X}>" for byte in range(256)), *"▁thecasw", "▁s", "▁t", "▁th", "▁the"]
        merges = [("▁", "s"), ("▁", "t"), ("▁t", "h"), ("▁th", "e")]
        tokenizer = Tokenizer(models.BPE({piece: n for n, piece in enumerate(pieces)}, merges, byte_fallback=True))
        tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
        tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    else:
        is_roberta = family in ("roberta", "classifier")
        special = ROBERTAS if is_roberta else ["<|endoftext|>", "<|im_start|>"]
        alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
        pieces = [*(special + alphabet if is_roberta else alphabet + special), "th", "the", "Ġthe"]
        merges = [("t", "h"), ("th", "e"), ("Ġ", "the")]
        tokenizer = Tokenizer(models.BPE({piece: n for n, piece in enumerate(pieces)}, merges))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(special)
    return tokenizer


def save_tiny(family, folder, architecture=None, dtype=torch.float32, shard="1GB", tokens=None, **settings):
    """Returns the `transformers` model, holding exactly the weights that were saved."""
    import transformers

    usual_architecture, usual_settings = FAMILIES[family]
    kind = getattr(transformers, architecture or usual_architecture)
    config = kind.config_class(vocab_size=VOCAB_SIZE, attn_implementation="eager", **usual_settings | settings)
    torch.manual_seed(0)
    reference = kind(config).eval()
    with torch.no_grad():
        for parameter in reference.parameters():  # biases and norms too, so that a wrong name cannot go unseen
            parameter.normal_(std=0.3)
    reference.to(dtype).save_pretrained(folder, max_shard_size=shard)
    tokenizer_of(tokens or family).save(str(folder / "tokenizer.json"))
    return kind.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager")


def adapted(reference, folder, save=None, **settings):
    """Returns the model with a random LoRA adapter, which is saved alone in the folder."""
    import peft

    model = peft.get_peft_model(reference, peft.LoraConfig(r=4, lora_alpha=6, **settings)).eval()
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.requires_grad:
                parameter.normal_(std=0.2)
    model.save_pretrained(folder, **save or {})
    return model
