"""Qwen: like Llama. Qwen2 and 2.5 add biases to Q, K and V; Qwen3 instead normalizes each head's queries and keys."""

from collections.abc import Collection
from dataclasses import replace

from transformer.checkpoints.families import llama
from transformer.checkpoints.families.family import in_layers
from transformer.checkpoints.files import Settings
from transformer.model.config import Config


def like_llama(settings: Settings, stored: Collection[str]) -> Config:
    return replace(llama.config(settings, stored), feed_forward_bias=False)


def qwen2(settings: Settings, stored: Collection[str]) -> Config:
    return replace(like_llama(settings, stored), attention_bias=True, mixing_bias=False)


def qwen3(settings: Settings, stored: Collection[str]) -> Config:
    return replace(like_llama(settings, stored), normed_heads=True)


QWEN2 = replace(
    llama.LLAMA,
    defaults=llama.LLAMA.defaults | {"max_position_embeddings": 32_768, "num_key_value_heads": 32},
    only={"partial_rotary_factor": 1, "is_causal": True, "use_sliding_window": False},
    config=qwen2,
    tokenizer="Qwen2Tokenizer",
    always_its_tokenizer=True,
)
QWEN3 = replace(
    QWEN2,
    defaults=QWEN2.defaults | {"head_dim": 128},
    config=qwen3,
    always_its_tokenizer=False,
    names=QWEN2.names
    | in_layers("decoder", "layers", {f"self_attention.{x}_norm": f"self_attn.{x}_norm" for x in "qk"}),
)
