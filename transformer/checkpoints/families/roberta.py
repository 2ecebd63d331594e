"""RoBERTa and XLM-R: BERT, with positions that count on from the padding token's id."""

from collections.abc import Collection
from dataclasses import replace

from transformer.checkpoints.families import bert
from transformer.checkpoints.families.family import task_head
from transformer.checkpoints.files import Settings, Weights
from transformer.model.config import Config


def config(settings: Settings, stored: Collection[str]) -> Config:
    head: Settings = {"output": "masked_word", "output_activation": "gelu"} if "lm_head.dense.weight" in stored else {}
    return replace(
        bert.config(settings, stored),
        **head | task_head(settings, stored, "tanh"),
        padding_id=settings["pad_token_id"],
        max_positions=settings["max_position_embeddings"] - settings["pad_token_id"] - 1,
    )


def unpack(weights: Weights) -> Weights:
    bias = weights.get("lm_head.decoder.bias")
    return weights if bias is None else weights | {"lm_head.bias": bias}


ROBERTA = replace(
    bert.BERT,
    defaults=bert.BERT.defaults | {"pad_token_id": 1},
    config=config,
    unpack=unpack,
    prefix="roberta",
    tokenizer="RobertaTokenizer",
    second_segment=False,
    names=bert.BERT.names
    | {
        "output.dense": "lm_head.dense",
        "output.norm": "lm_head.layer_norm",
        "output.weight": "lm_head.decoder.weight",
        "output.bias": "lm_head.bias",
        "output.pooler": "classifier.dense",
        "output.classes": "classifier.out_proj",
    },
)
XLM_ROBERTA = replace(ROBERTA, tokenizer="XLMRobertaTokenizer")
