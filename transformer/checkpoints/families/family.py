"""What a pretrained family consists of: a way to read its settings, and a table of weight names."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from transformer.checkpoints.files import Settings, Weights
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
_NEVER: Settings = {"quantization_config": None, "auto_map": None, "pruned_heads": {}}
_PARAMETERS = {"gamma": "weight", "beta": "bias"}


@dataclass(frozen=True)
class Family:
    defaults: Settings  # what `transformers` assumes where config.json is silent
    only: Settings  # settings for which we implement this one value
    config: Callable[[Settings, Collection[str]], Config]  # from the settings and the stored weights' names
    names: dict[str, str]  # our module → theirs; {n} is the layer's number
    unpack: Callable[[Weights], Weights] = dict

    def read(self, settings: Settings, stored: Collection[str]) -> Config:
        for name, implemented in (self.only | _NEVER).items():
            if settings.get(name, implemented) not in (implemented, None):
                raise InputError("unsupported_setting", name=name, value=settings[name])
        return self.config(
            self.defaults | {name: value for name, value in settings.items() if value is not None}, stored
        )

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


def in_layers(ours: str, theirs: str, names: dict[str, str]) -> dict[str, str]:
    return {f"{ours}.layers.{{n}}.{our}": f"{theirs}.{{n}}.{their}" for our, their in names.items()}
