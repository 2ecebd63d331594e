"""Where in the model a step is. Its name is made from that."""

import re
from functools import lru_cache
from typing import NamedTuple

STACKS = ("encoder", "decoder")
ATTENTION_KINDS = {
    "encoder": ("encoder", "self_attention"),
    "decoder": ("decoder", "self_attention"),
    "cross": ("decoder", "cross_attention"),
}

GRADIENT = "grad."
MOST_NAMES = 8192

_NAME = re.compile(r"(?:(encoder|decoder)\.)?(?:(\d{1,9})\.)?(?:(?!\w*norm\.)(\w+)\.)?(?:(\w*norm)\.)?(.*)", re.DOTALL)


class Address(NamedTuple):
    stack: str = ""  # "encoder" or "decoder"; empty after the stacks
    layer: int | None = None
    sublayer: str = ""  # "self_attention", "cross_attention", "feed_forward" or "output_layer"
    norm: str = ""  # inside a norm, that norm's name
    role: str = ""  # what the step is there: "q", "residual", "mean"…
    gradient: bool = False  # ∂loss/∂(that step), or of the parameter that `role` names

    @property
    @lru_cache(MOST_NAMES)  # noqa: B019
    def name(self) -> str:
        """Such as "encoder.0.self_attention.norm.mean"."""
        name = ".".join([str(part) for part in self[:-1] if part or part == 0])
        return GRADIENT + name if self.gradient else name

    @property
    def forward(self) -> "Address":
        return self._replace(gradient=False)

    @property
    def in_attention(self) -> bool:
        return self.sublayer in ("self_attention", "cross_attention") and not self.norm

    @property
    def attention_kind(self) -> str:
        """Of a step in attention: its key in ATTENTION_KINDS."""
        return next(kind for kind, place in ATTENTION_KINDS.items() if place == (self.stack, self.sublayer))

    @property
    def normed_role(self) -> str:
        """ "q" or "k" inside the norm of each head's queries or keys, and else ""."""
        return self.norm[0] if self.norm in ("q_norm", "k_norm") else ""

    def beside(self, role: str) -> "Address":
        return Address(self.stack, self.layer, self.sublayer, self.norm, role)

    def in_layer(self, layer: int) -> "Address":
        """The same step of another layer. A step outside the layers stays as it is."""
        return self if self.layer is None else self._replace(layer=layer)

    @staticmethod
    def parse(name: str) -> "Address":
        """Only for names that come from outside: a link, or a saved trace."""
        found = _NAME.fullmatch(name.removeprefix(GRADIENT))
        assert found is not None
        stack, layer, sublayer, norm, role = found.groups("")
        return Address(stack, int(layer) if layer else None, sublayer, norm, role, name.startswith(GRADIENT))


def gradient_of(name: str) -> str:
    return GRADIENT + name


class Head(NamedTuple):
    kind: str  # a key of ATTENTION_KINDS
    layer: int
    head: int


def attention_step(kind: str, layer: int, role: str = "weights") -> str:
    stack, sublayer = ATTENTION_KINDS[kind]
    return Address(stack, layer, sublayer, role=role).name
