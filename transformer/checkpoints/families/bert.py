"""BERT: an encoder alone, with learned positions and segments."""

from collections.abc import Collection
from dataclasses import replace

from transformer.checkpoints.families.family import Family, activation, in_layers, task_head
from transformer.checkpoints.files import Settings, Weights
from transformer.model.config import Config


def config(settings: Settings, stored: Collection[str]) -> Config:
    encoder = Config(
        vocab_size=settings["vocab_size"],
        d_model=settings["hidden_size"],
        heads=settings["num_attention_heads"],
        d_ff=settings["intermediate_size"],
        encoder_layers=settings["num_hidden_layers"],
        decoder_layers=0,
        norm_eps=settings["layer_norm_eps"],
        positions="learned_with_segments",
        activation=activation("hidden_act", settings["hidden_act"]),
        output="masked_word" if "cls.predictions.transform.dense.weight" in stored else "none",
        scale_embedding=False,
        tied_output=settings["tie_word_embeddings"] and not any(each.endswith("decoder.weight") for each in stored),
        max_positions=settings["max_position_embeddings"],
        segments=settings["type_vocab_size"],
    )
    return replace(encoder, **task_head(settings, stored, "tanh"))


def unpack(weights: Weights) -> Weights:
    """The output bias has two names, and an untied checkpoint uses the second."""
    bias = weights.get("cls.predictions.decoder.bias")
    return weights if bias is None else weights | {"cls.predictions.bias": bias}


BERT = Family(
    defaults={
        "hidden_act": "gelu",
        "layer_norm_eps": 1e-12,
        "max_position_embeddings": 512,
        "type_vocab_size": 2,
        "tie_word_embeddings": True,
    },
    only={"position_embedding_type": "absolute", "is_decoder": False, "is_causal": False},
    prefix="bert",
    tokenizer="BertTokenizer",
    redundant=r"position_ids$|\.decoder\.bias$",
    second_segment=True,
    config=config,
    unpack=unpack,
    names={
        "embedding": "embeddings.word_embeddings",
        "encoder.positions.table": "embeddings.position_embeddings",
        "encoder.positions.segments": "embeddings.token_type_embeddings",
        "encoder.positions.norm": "embeddings.LayerNorm",
        "output.dense": "cls.predictions.transform.dense",
        "output.norm": "cls.predictions.transform.LayerNorm",
        "output.weight": "cls.predictions.decoder.weight",
        "output.bias": "cls.predictions.bias",
        "output.pooler": "pooler.dense",
        "output.classes": "classifier",
        "output.tags": "classifier",
    }
    | in_layers(
        "encoder",
        "encoder.layer",
        {
            "self_attention.w_q": "attention.self.query",
            "self_attention.w_k": "attention.self.key",
            "self_attention.w_v": "attention.self.value",
            "self_attention.w_o": "attention.output.dense",
            "around_self_attention.norm": "attention.output.LayerNorm",
            "feed_forward.w_1": "intermediate.dense",
            "feed_forward.w_2": "output.dense",
            "around_feed_forward.norm": "output.LayerNorm",
        },
    ),
)
