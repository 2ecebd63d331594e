"""Tiny random models of the `transformers` families, with inputs and the arguments that `check` needs for them."""

import torch
import transformers

PAD = 1
SOURCE = torch.tensor([[5, 9, 14, 7, 21, 30, 11], [8, 17, 6, 25, PAD, PAD, PAD]])
TARGET = torch.tensor([[PAD, 12, 19, 4, 27], [PAD, 23, 10, PAD, PAD]])  # several families start with the padding id

IDS = {"vocab_size": 40, "pad_token_id": PAD, "bos_token_id": 2, "eos_token_id": 3}
BERT = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 48}
LLAMA = {**BERT, "num_key_value_heads": 2, "head_dim": 8}
BART = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 2, "encoder_ffn_dim": 48, "decoder_ffn_dim": 48}
BART |= {"encoder_attention_heads": 4, "decoder_attention_heads": 4, "decoder_start_token_id": PAD}

FAMILIES = {
    "BertForSequenceClassification": ("encoder", BERT),
    "RobertaForMaskedLM": ("encoder", BERT),
    "DistilBertModel": ("encoder", {"dim": 32, "n_layers": 2, "n_heads": 4, "hidden_dim": 48}),
    "GPT2LMHeadModel": ("decoder", {"n_embd": 32, "n_layer": 2, "n_head": 4}),
    "GPTNeoXForCausalLM": ("decoder", BERT),
    "BloomForCausalLM": ("decoder", {"hidden_size": 32, "n_layer": 2, "n_head": 4}),
    "LlamaForCausalLM": ("decoder", LLAMA),
    "Qwen3ForCausalLM": ("decoder", LLAMA),
    "MixtralForCausalLM": ("decoder", {**LLAMA, "num_local_experts": 4}),
    "T5ForConditionalGeneration": ("both", {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4}),
    "BartForConditionalGeneration": ("both", BART),
    "WhisperForConditionalGeneration": ("sound", {**BART, "num_mel_bins": 6, "max_source_positions": 9}),
    "ViTForImageClassification": ("image", {**BERT, "image_size": 12, "patch_size": 4}),
}


def tiny(name, attention="eager", kind=None, **settings):
    """The model, its keyword arguments, and its causal input."""
    kind, sizes = (kind, {}) if kind else FAMILIES[name]
    torch.manual_seed(0)
    model_class = getattr(transformers, name)
    config = model_class.config_class(**IDS, **sizes, **settings, attn_implementation=attention)
    text = {"input_ids": SOURCE, "attention_mask": (SOURCE != PAD).long()}
    inputs, causal = {
        "encoder": (text, None),
        "decoder": (text, "input_ids"),
        "both": ({**text, "decoder_input_ids": TARGET}, "decoder_input_ids"),
        "sound": ({"input_features": torch.randn(2, 6, 18), "decoder_input_ids": TARGET}, "decoder_input_ids"),
        "image": ({"pixel_values": torch.randn(2, 3, 12, 12)}, None),
    }[kind]
    return model_class(config).eval(), inputs, causal
