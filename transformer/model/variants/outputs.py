"""What T5, BERT, classifiers and taggers do between the last layer and the logits."""

from math import sqrt

from torch import Tensor, nn

from transformer.model.config import Config
from transformer.model.feed_forward import ACTIVATIONS
from transformer.model.norms import LayerNorm
from transformer.model.output import Output
from transformer.trace.operations import Activate, Copy, DivideByRoot, Linear
from transformer.trace.recorder import Recorder


class ScaledOutput(Output):
    def forward(self, x: Tensor, embedding: Tensor, real: Tensor, record: Recorder) -> Tensor:
        inside = record.within(sublayer="output_layer")
        x = inside("scaled", x / sqrt(x.shape[-1]), DivideByRoot(x, x.shape[-1]))
        return super().forward(x, embedding, real, record)


class MaskedWordOutput(Output):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.activation = config.output_activation or config.activation
        self.dense = nn.Linear(config.d_model, config.d_model)
        self.norm = LayerNorm(config.d_model, config.norm_eps)
        self.bias = nn.Parameter(self.dense.weight.new_zeros(config.vocab_size))

    def forward(self, x: Tensor, embedding: Tensor, real: Tensor, record: Recorder) -> Tensor:
        inside = record.within(sublayer="output_layer")
        x = inside("hidden", self.dense(x), Linear(x, self.dense))
        x = inside("activation", ACTIVATIONS[self.activation](x), Activate(x, self.activation))
        return super().forward(self.norm(x, real, inside.within(norm="norm")), embedding, real, record)


class Classifier(nn.Module):
    """The first token has attended to the whole sentence, so its vector alone is scored: once for each label."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.activation = config.output_activation or config.activation
        self.pooler = nn.Linear(config.d_model, config.d_model)
        self.classes = nn.Linear(config.d_model, config.classes)

    def forward(self, x: Tensor, embedding: Tensor, real: Tensor, record: Recorder) -> Tensor:
        inside = record.within(sublayer="output_layer")
        x = inside("first", x[:, :1], Copy(x))
        x = inside("pooled", self.pooler(x), Linear(x, self.pooler))
        x = inside("activation", ACTIVATIONS[self.activation](x), Activate(x, self.activation))
        return record("logits", self.classes(x), Linear(x, self.classes, features_as="vocabulary"))


class Tagger(nn.Module):
    """Every token's vector is scored, once for each label."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.tags = nn.Linear(config.d_model, config.classes)

    def forward(self, x: Tensor, embedding: Tensor, real: Tensor, record: Recorder) -> Tensor:
        return record("logits", self.tags(x), Linear(x, self.tags, features_as="vocabulary"))
