"""T5 and Flan-T5: relative position bias, RMSNorm, unscaled scores and, in Flan-T5, a gated feed-forward layer."""

from collections.abc import Collection

from transformer.checkpoints.families.family import Family, activation, in_layers
from transformer.checkpoints.files import Settings, Weights
from transformer.model.config import Config


def config(settings: Settings, stored: Collection[str]) -> Config:
    projection = settings["feed_forward_proj"]
    usual_activation = "gelu_new" if projection == "gated-gelu" else projection.removeprefix("gated-")
    has_decoder = "T5EncoderModel" not in settings.get("architectures", [])
    scaled = settings.get("scale_decoder_outputs", settings["tie_word_embeddings"])
    return Config(
        vocab_size=settings["vocab_size"],
        d_model=settings["d_model"],
        heads=settings["num_heads"],
        head_width=settings["d_kv"],
        d_ff=settings["d_ff"],
        encoder_layers=settings["num_layers"],
        decoder_layers=int(settings.get("num_decoder_layers") or settings["num_layers"]) if has_decoder else 0,
        norm="rms",
        norm_eps=settings["layer_norm_epsilon"],
        norm_placement="pre",
        positions="none",
        self_attention="relative",
        cross_attention="unscaled",
        feed_forward="gated" if projection.startswith("gated-") else "plain",
        activation=activation("feed_forward_proj", settings.get("dense_act_fn", usual_activation)),
        output=("scaled" if scaled else "linear") if has_decoder else "none",
        attention_bias=False,
        feed_forward_bias=False,
        scale_embedding=False,
        tied_output="lm_head.weight" not in stored,
        relative_buckets=settings["relative_attention_num_buckets"],
        relative_reach=settings["relative_attention_max_distance"],
    )


def unpack(weights: Weights) -> Weights:
    """A gated layer calls its first matrix wi_0, and a plain one wi."""
    return {name.replace(".wi_0.", ".wi."): tensor for name, tensor in weights.items()}


def stack(name: str, sublayers: dict[str, str]) -> dict[str, str]:
    modules = {}
    for number, (ours, theirs) in enumerate(sublayers.items()):
        matrices = {"1": "wi", "2": "wo", "3": "wi_1"} if ours == "feed_forward" else {each: each for each in "qkvo"}
        modules[f"around_{ours}.norm"] = f"layer.{number}.layer_norm"
        modules |= {f"{ours}.w_{our}": f"layer.{number}.{theirs}.{their}" for our, their in matrices.items()}
    shared_by_all_layers = f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias"
    return in_layers(name, f"{name}.block", modules) | {
        f"{name}.norm": f"{name}.final_layer_norm",
        f"{name}.layers.{{n}}.self_attention.distances": shared_by_all_layers,
    }


T5 = Family(
    defaults={
        "feed_forward_proj": "relu",
        "layer_norm_epsilon": 1e-6,
        "relative_attention_num_buckets": 32,
        "relative_attention_max_distance": 128,
        "tie_word_embeddings": True,
    },
    only={"is_decoder": False, "is_causal": None, "sliding_window": None},
    aliases={
        "hidden_size": "d_model",
        "num_attention_heads": "num_heads",
        "num_hidden_layers": "num_layers",
        "head_dim": "d_kv",
    },
    prefix="transformer",
    tokenizer="T5Tokenizer",
    redundant=r"EncDecAttention\.relative_attention_bias",
    table_copies=("encoder.embed_tokens.weight", "decoder.embed_tokens.weight"),
    config=config,
    unpack=unpack,
    names={"embedding": "shared", "output": "lm_head"}
    | stack("encoder", {"self_attention": "SelfAttention", "feed_forward": "DenseReluDense"})
    | stack(
        "decoder",
        {"self_attention": "SelfAttention", "cross_attention": "EncDecAttention", "feed_forward": "DenseReluDense"},
    ),
)
