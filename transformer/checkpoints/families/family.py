"""What a pretrained family consists of: a way to read its settings, and a table of weight names."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from transformer.checkpoints.files import Settings, Weights, refuse_others
from transformer.errors import InputError
from transformer.model.config import Config

_ACTIVATIONS = {
    "relu": "relu",
    "gelu": "gelu",
    "gelu_new": "gelu_tanh",
    "gelu_fast": "gelu_tanh",
    "gelu_pytorch_tanh": "gelu_tanh",
    "silu": "silu",
    "swish": "silu",
}
# A setting is refused only if `transformers` reads it, now or in an earlier version. Any other changes nothing.
NEVER: Settings = {
    "transformers_weights": None,
    "per_layer_config": {},
    "attention_chunk_size": None,
    "quantization_config": None,
    "auto_map": None,
    "pruned_heads": {},
    "add_cross_attention": False,
    "tie_encoder_decoder": False,
}
_PARAMETERS = {"gamma": "weight", "beta": "bias"}


@dataclass(frozen=True)
class Family:
    defaults: Settings  # what `transformers` assumes where config.json is silent
    only: Settings  # settings for which we implement this one value
    config: Callable[[Settings, Collection[str]], Config]  # from the settings and the stored weights' names
    names: dict[str, str]  # our module → theirs; {n} is the layer's number
    prefix: str  # of the weights' names, where the model was saved with a head
    tokenizer: str  # its usual class
    unpack: Callable[[Weights], Weights] = dict
    redundant: str = "position_ids$"  # stored, but never read
    table_copies: tuple[str, ...] = ()  # other names of the embedding table
    always_its_tokenizer: bool = False  # whatever class the checkpoint names, as in `transformers`
    second_segment: bool = False
    aliases: dict[str, str] = field(default_factory=dict)  # other names that `transformers` has for its settings
    is_transposed: Callable[[str], bool] = lambda name: False  # whether a matrix is stored as [in, out]

    def read(self, settings: Settings, stored: Collection[str]) -> Config:
        given = self.defaults | {name: value for name, value in settings.items() if value is not None}
        refuse_others(given, NEVER | self.only | {alias: given.get(name) for alias, name in self.aliases.items()})
        if (kinds := set(given.get("layer_types", ()))) - {"full_attention"}:
            raise InputError("unsupported_setting", name="layer_types", value=sorted(kinds))
        return self.config(given, stored)

    def bare(self, name: str) -> str:
        """One name for a weight, whichever class or version of `transformers` saved it."""
        name = name.removeprefix(f"{self.prefix}.")
        return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")

    def stored_as(self, name: str) -> str:
        if name in self.names:
            return self.names[name]
        module, parameter = name.rsplit(".", 1)
        layer = re.search(r"\.(\d+)\.", module)
        theirs = self.names[module.replace(layer[0], ".{n}.")].format(n=layer[1]) if layer else self.names[module]
        return f"{theirs}.{_PARAMETERS.get(parameter, parameter)}"


def activation(setting: str, name: str) -> str:
    if name not in _ACTIVATIONS:
        raise InputError("unsupported_setting", name=setting, value=name)
    return _ACTIVATIONS[name]


def language_head(settings: Settings, stored: Collection[str]) -> dict[str, Any]:
    """The config's fields for a decoder's output layer. Saved untied and without its head, it has none."""
    has_own = "lm_head.weight" in stored
    return {"output": "linear" if has_own or settings["tie_word_embeddings"] else "none", "tied_output": not has_own}


def class_names(settings: Settings) -> list[str]:
    labels = settings.get("id2label") or {str(at): f"LABEL_{at}" for at in range(settings.get("num_labels", 2))}
    return [str(labels[str(at)]) for at in range(len(labels))]


def task_head(settings: Settings, stored: Collection[str], activation: str) -> dict[str, Any]:
    """The config's fields for a head that gives one label or one score, or tags each token. Others are not run."""
    if not any(name.startswith("classifier.") for name in stored):
        return {}
    tasks, count = {each.partition("For")[2] for each in settings.get("architectures", ())}, len(class_names(settings))
    picks_one = settings.get("problem_type", "single_label_classification") == "single_label_classification"
    if "SequenceClassification" in tasks and (picks_one or count == 1):
        return {"output": "classifier", "classes": count, "output_activation": activation}
    if "TokenClassification" in tasks and count > 1:
        return {"output": "tagger", "classes": count}
    return {}


def in_layers(ours: str, theirs: str, names: dict[str, str]) -> dict[str, str]:
    return {f"{ours}.layers.{{n}}.{our}": f"{theirs}.{{n}}.{their}" for our, their in names.items()}
