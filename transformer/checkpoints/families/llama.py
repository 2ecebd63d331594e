"""Llama: a decoder alone, with rotary positions, grouped keys and values, RMSNorm and SwiGLU."""

from collections.abc import Collection
from typing import Any

from transformer.checkpoints.families.family import Family, activation, in_layers, language_head
from transformer.checkpoints.files import Settings
from transformer.errors import InputError
from transformer.model.config import Config

_SLOWING = {
    "factor": "rotary_slowdown",
    "original_max_position_embeddings": "rotary_context",
    "low_freq_factor": "rotary_few_turns",
    "high_freq_factor": "rotary_many_turns",
}


def rotation(settings: Settings) -> dict[str, Any]:
    """The config's fields for rotary positions."""
    name = "rope_scaling" if "rope_scaling" in settings else "rope_parameters"
    rope = {"rope_theta": settings["rope_theta"], "partial_rotary_factor": 1} | settings.get(name, {})
    kind = rope.pop("rope_type", rope.pop("type", "default"))
    fields = {"default": {}, "llama3": _SLOWING}.get(kind)
    if fields is None or rope.pop("partial_rotary_factor") != 1 or rope.keys() != {"rope_theta", *fields}:
        raise InputError("unsupported_setting", name=name, value=settings[name])
    if "original_max_position_embeddings" in settings:  # outside the others, it overrules the one among them
        rope["original_max_position_embeddings"] = settings["original_max_position_embeddings"]
    found = {"rotary_base": rope["rope_theta"]} | {ours: rope[theirs] for theirs, ours in fields.items()}
    if fields and not rope["low_freq_factor"] < rope["high_freq_factor"]:
        raise InputError("bad_setting", name=name, value=settings[name])
    return found


def config(settings: Settings, stored: Collection[str]) -> Config:
    return Config(
        vocab_size=settings["vocab_size"],
        d_model=settings["hidden_size"],
        heads=settings["num_attention_heads"],
        head_width=settings.get("head_dim"),
        key_value_heads=settings.get("num_key_value_heads"),
        d_ff=settings["intermediate_size"],
        encoder_layers=0,
        decoder_layers=settings["num_hidden_layers"],
        norm="rms",
        norm_eps=settings["rms_norm_eps"],
        norm_placement="pre",
        positions="none",
        self_attention="rotary",
        feed_forward="gated",
        activation=activation("hidden_act", settings["hidden_act"]),
        attention_bias=settings["attention_bias"],
        feed_forward_bias=settings["mlp_bias"],
        scale_embedding=False,
        **language_head(settings, stored),
        max_positions=settings["max_position_embeddings"],
        **rotation(settings),
    )


LLAMA = Family(
    defaults={
        "hidden_act": "silu",
        "rms_norm_eps": 1e-6,
        "max_position_embeddings": 2048,
        "rope_theta": 10_000,
        "attention_bias": False,
        "mlp_bias": False,
        "tie_word_embeddings": False,
    },
    only={"partial_rotary_factor": 1, "is_causal": True, "sliding_window": None},
    prefix="model",
    tokenizer="TokenizersBackend",
    redundant="inv_freq$",
    config=config,
    names={"embedding": "embed_tokens", "decoder.norm": "norm", "output": "lm_head"}
    | in_layers(
        "decoder",
        "layers",
        {
            "around_self_attention.norm": "input_layernorm",
            "self_attention.w_q": "self_attn.q_proj",
            "self_attention.w_k": "self_attn.k_proj",
            "self_attention.w_v": "self_attn.v_proj",
            "self_attention.w_o": "self_attn.o_proj",
            "around_feed_forward.norm": "post_attention_layernorm",
            "feed_forward.w_1": "mlp.gate_proj",
            "feed_forward.w_2": "mlp.down_proj",
            "feed_forward.w_3": "mlp.up_proj",
        },
    ),
)
