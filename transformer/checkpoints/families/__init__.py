"""The pretrained families that we can load, by the `model_type` of their config.json."""

from transformer.checkpoints.families.bert import BERT
from transformer.checkpoints.families.gpt2 import GPT2
from transformer.checkpoints.families.llama import LLAMA
from transformer.checkpoints.families.t5 import T5

FAMILIES = {"bert": BERT, "gpt2": GPT2, "t5": T5, "llama": LLAMA}
