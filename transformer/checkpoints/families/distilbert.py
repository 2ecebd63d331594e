"""DistilBERT: a shallower BERT, with no segments."""

from collections.abc import Collection
from dataclasses import replace

from transformer.checkpoints.families.family import Family, activation, in_layers, task_head
from transformer.checkpoints.files import Settings
from transformer.model.config import Config


def config(settings: Settings, stored: Collection[str]) -> Config:
    encoder = Config(
        vocab_size=settings["vocab_size"],
        d_model=settings["dim"],
        heads=settings["n_heads"],
        d_ff=settings["hidden_dim"],
        encoder_layers=settings["n_layers"],
        decoder_layers=0,
        norm_eps=1e-12,
        positions="learned_with_norm",
        activation=activation("activation", settings["activation"]),
        output="masked_word" if "vocab_transform.weight" in stored else "none",
        scale_embedding=False,
        tied_output=settings["tie_word_embeddings"] and "vocab_projector.weight" not in stored,
        max_positions=settings["max_position_embeddings"],
    )
    return replace(encoder, **task_head(settings, stored, "relu"))


DISTILBERT = Family(
    defaults={"activation": "gelu", "max_position_embeddings": 512, "tie_word_embeddings": True},
    only={"is_causal": False},
    aliases={"hidden_size": "dim", "num_attention_heads": "n_heads", "num_hidden_layers": "n_layers"},
    config=config,
    prefix="distilbert",
    tokenizer="BertTokenizer",
    names={
        "embedding": "embeddings.word_embeddings",
        "encoder.positions.table": "embeddings.position_embeddings",
        "encoder.positions.norm": "embeddings.LayerNorm",
        "output.dense": "vocab_transform",
        "output.norm": "vocab_layer_norm",
        "output": "vocab_projector",
        "output.pooler": "pre_classifier",
        "output.classes": "classifier",
        "output.tags": "classifier",
    }
    | in_layers(
        "encoder",
        "transformer.layer",
        {
            "self_attention.w_q": "attention.q_lin",
            "self_attention.w_k": "attention.k_lin",
            "self_attention.w_v": "attention.v_lin",
            "self_attention.w_o": "attention.out_lin",
            "around_self_attention.norm": "sa_layer_norm",
            "feed_forward.w_1": "ffn.lin1",
            "feed_forward.w_2": "ffn.lin2",
            "around_feed_forward.norm": "output_layer_norm",
        },
    ),
)
