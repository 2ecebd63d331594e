"""GPT-2: a decoder alone, with learned positions and the norm before each sublayer."""

from collections.abc import Collection

from transformer.checkpoints.families.family import Family, activation, in_layers, language_head
from transformer.checkpoints.files import Settings, Weights
from transformer.model.config import Config


def config(settings: Settings, stored: Collection[str]) -> Config:
    return Config(
        vocab_size=settings["vocab_size"],
        d_model=settings["n_embd"],
        heads=settings["n_head"],
        d_ff=settings.get("n_inner", 4 * settings["n_embd"]),
        encoder_layers=0,
        decoder_layers=settings["n_layer"],
        norm_eps=settings["layer_norm_epsilon"],
        norm_placement="pre",
        positions="learned",
        self_attention="scaled" if settings["scale_attn_weights"] else "unscaled",
        activation=activation("activation_function", settings["activation_function"]),
        scale_embedding=False,
        **language_head(settings, stored),
        max_positions=settings["n_positions"],
    )


def is_transposed(name: str) -> bool:
    return ".c_" in name


def unpack(weights: Weights) -> Weights:
    """GPT-2 stores its matrices transposed, and Q, K and V as one."""
    unpacked: Weights = {}
    for name, tensor in weights.items():
        if is_transposed(name) and tensor.ndim == 2:
            tensor = tensor.T
        if ".c_attn." in name:
            unpacked |= {
                name.replace("c_attn", part): third for part, third in zip("qkv", tensor.chunk(3), strict=False)
            }
        else:
            unpacked[name] = tensor
    return unpacked


GPT2 = Family(
    defaults={
        "activation_function": "gelu_new",
        "layer_norm_epsilon": 1e-5,
        "n_positions": 1024,
        "scale_attn_weights": True,
        "tie_word_embeddings": True,
    },
    only={"scale_attn_by_inverse_layer_idx": False, "is_causal": True, "sliding_window": None},
    aliases={
        "hidden_size": "n_embd",
        "num_attention_heads": "n_head",
        "num_hidden_layers": "n_layer",
        "max_position_embeddings": "n_positions",
    },
    is_transposed=is_transposed,
    prefix="transformer",
    tokenizer="GPT2Tokenizer",
    redundant=r"\.attn\.(masked_)?bias$",
    config=config,
    unpack=unpack,
    names={"embedding": "wte", "decoder.positions.table": "wpe", "decoder.norm": "ln_f", "output": "lm_head"}
    | in_layers(
        "decoder",
        "h",
        {
            "around_self_attention.norm": "ln_1",
            "self_attention.w_q": "attn.q",
            "self_attention.w_k": "attn.k",
            "self_attention.w_v": "attn.v",
            "self_attention.w_o": "attn.c_proj",
            "around_feed_forward.norm": "ln_2",
            "feed_forward.w_1": "mlp.c_fc",
            "feed_forward.w_2": "mlp.c_proj",
        },
    ),
)
