"""The pretrained families that we can load, by the `model_type` of their config.json."""

from transformer.checkpoints.families.bert import BERT
from transformer.checkpoints.families.distilbert import DISTILBERT
from transformer.checkpoints.families.gpt2 import GPT2
from transformer.checkpoints.families.llama import LLAMA
from transformer.checkpoints.families.qwen import QWEN2, QWEN3
from transformer.checkpoints.families.roberta import ROBERTA, XLM_ROBERTA
from transformer.checkpoints.families.t5 import T5

FAMILIES = {
    "bert": BERT,
    "distilbert": DISTILBERT,
    "roberta": ROBERTA,
    "xlm-roberta": XLM_ROBERTA,
    "gpt2": GPT2,
    "t5": T5,
    "llama": LLAMA,
    "qwen2": QWEN2,
    "qwen3": QWEN3,
}
