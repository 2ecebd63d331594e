"""Untrained models so small that every matrix fits on screen and can be checked with a pencil."""

import random
from dataclasses import replace

import torch
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, processors

from transformer.checkpoints import files
from transformer.checkpoints.folder import CONTROL_TOKENS, START, own_vocabulary
from transformer.model.config import Config
from transformer.running.model import Model

SEED = 0
WORDS = [*CONTROL_TOKENS.values(), "<unk>", "我", "有", "一", "只", "猫", "。", "I", "have", "a", "cat", "."]

AS_IN_2017 = Config(len(WORDS), d_model=4, heads=2, d_ff=8, encoder_layers=1, decoder_layers=1, max_positions=256)
AS_IN_LLAMA = replace(
    AS_IN_2017,
    encoder_layers=0,
    norm_placement="pre",
    norm="rms",
    positions="none",
    self_attention="rotary",
    head_width=4,  # two pairs to turn: with only one, there would be just one way to pair the features
    key_value_heads=1,
    feed_forward="gated",
    activation="silu",
    attention_bias=False,
    feed_forward_bias=False,
    scale_embedding=False,
)
POCKETS = {"pocket": AS_IN_2017, "pocket-llama": AS_IN_LLAMA}


def pocket(name: str = "pocket") -> Model:
    config = POCKETS[name]
    network = files.outline(config)
    generator = random.Random(SEED)  # Python's own generator gives the same numbers in every release

    def draw(parameter: str, shape: torch.Size) -> torch.Tensor:
        if parameter.endswith(("gamma", "beta")):
            return torch.full(shape, float(parameter.endswith("gamma")))
        return torch.tensor([round(2 * generator.random() - 1, 1) for _ in range(shape.numel())]).view(shape)

    files.fill(network, {each: draw(each, tensor.shape) for each, tensor in network.state_dict().items()})
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"[\w'&&[^\p{Han}]]+|\S"), "removed", invert=True)
    vocabulary = own_vocabulary(tokenizer, "simplified", WORDS.index("<unk>"))
    if not config.encoder_layers:  # a prompt is to be continued, so it has a start and no end
        tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", START)])
    return Model(name, network, vocabulary, trained=False)
