"""An untrained model so small that every matrix fits on screen and can be checked with a pencil."""

import random

import torch
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from transformer.checkpoints import files
from transformer.checkpoints.folder import CONTROL_TOKENS, own_vocabulary
from transformer.model.config import Config
from transformer.running.model import Model

SEED = 0
WORDS = [*CONTROL_TOKENS.values(), "<unk>", "我", "有", "一", "只", "猫", "。", "I", "have", "a", "cat", "."]


def pocket() -> Model:
    config = Config(len(WORDS), d_model=4, heads=2, d_ff=8, encoder_layers=1, decoder_layers=1, max_positions=256)
    network = files.outline(config)
    generator = random.Random(SEED)  # Python's own generator gives the same numbers in every release

    def draw(name: str, shape: torch.Size) -> torch.Tensor:
        if name.endswith(("gamma", "beta")):
            return torch.full(shape, float(name.endswith("gamma")))
        return torch.tensor([round(2 * generator.random() - 1, 1) for _ in range(shape.numel())]).view(shape)

    files.fill(network, {name: draw(name, tensor.shape) for name, tensor in network.state_dict().items()})
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"[\w'&&[^\p{Han}]]+|\S"), "removed", invert=True)
    return Model("pocket", network, own_vocabulary(tokenizer, "simplified", WORDS.index("<unk>")), trained=False)
