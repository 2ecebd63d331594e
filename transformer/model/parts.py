"""The module behind each choice in the config. The first entry of each table is the paper's."""

from collections.abc import Callable

from torch import nn

from transformer.model.attention import MultiHeadAttention
from transformer.model.config import Config
from transformer.model.feed_forward import FeedForward
from transformer.model.layers import Layer
from transformer.model.norms import BatchNorm, LayerNorm
from transformer.model.output import Output
from transformer.model.positions import SinusoidalPositions
from transformer.model.variants import combined
from transformer.model.variants.gated import GatedFeedForward
from transformer.model.variants.grouped import GroupedAttention
from transformer.model.variants.normed_heads import NormedHeads
from transformer.model.variants.outputs import Classifier, MaskedWordOutput, ScaledOutput, Tagger
from transformer.model.variants.positions import LearnedPositions, NoPositions, NormedPositions, PositionsAndSegments
from transformer.model.variants.pre_norm import PreNormLayer
from transformer.model.variants.relative import RelativeAttention, UnscaledAttention
from transformer.model.variants.rms_norm import RMSNorm
from transformer.model.variants.rotary import RotaryAttention

Choices = dict[str, Callable[[Config], nn.Module]]

POSITIONS: Choices = {
    "sinusoidal": SinusoidalPositions,
    "learned": LearnedPositions,
    "learned_with_norm": NormedPositions,
    "learned_with_segments": PositionsAndSegments,
    "none": NoPositions,
}
ATTENTIONS: dict[str, list[type[MultiHeadAttention]]] = {  # plain; with grouped keys and values; with normed heads too
    "scaled": [MultiHeadAttention, GroupedAttention, NormedHeads],
    "unscaled": [UnscaledAttention, combined.GroupedUnscaled, combined.NormedUnscaled],
    "relative": [RelativeAttention, combined.GroupedRelative, combined.NormedRelative],
    "rotary": [RotaryAttention, combined.GroupedRotary, combined.NormedRotary],
}
FEED_FORWARDS: Choices = {"plain": FeedForward, "gated": GatedFeedForward}
OUTPUTS: Choices = {
    "linear": Output,
    "scaled": ScaledOutput,
    "masked_word": MaskedWordOutput,
    "classifier": Classifier,
    "tagger": Tagger,
}
NORMS: dict[str, Callable[[int, float], nn.Module]] = {"layer": LayerNorm, "batch": BatchNorm, "rms": RMSNorm}
LAYERS = {"post": Layer, "pre": PreNormLayer}


def norm(config: Config) -> nn.Module:
    return NORMS[config.norm](config.d_model, config.norm_eps)


def attention(scoring: str, config: Config) -> nn.Module:
    plain, grouped, normed = ATTENTIONS[scoring]
    if config.normed_heads:
        return normed(config)
    return plain(config) if config.key_value_heads in (None, config.heads) else grouped(config)


def layer(config: Config, reads_memory: bool = False) -> Layer:
    return LAYERS[config.norm_placement](
        attention(config.self_attention, config),
        attention(config.cross_attention, config) if reads_memory else None,
        FEED_FORWARDS[config.feed_forward](config),
        lambda: norm(config),
        config.dropout,
    )
