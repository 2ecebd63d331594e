"""The whole Transformer: an encoder reads the source, and a decoder scores each next token of the target."""

from torch import Tensor, nn

from transformer.model import parts
from transformer.model.batch import Batch
from transformer.model.config import Config
from transformer.model.layers import Memory
from transformer.model.stack import Stack
from transformer.trace.operations import Softmax
from transformer.trace.recorder import OFF, Recorder


class Transformer(nn.Module):
    """BERT has no decoder; GPT-2 and Llama have no encoder."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.embedding = nn.Embedding(config.vocab_size, config.d_model)
        nn.init.normal_(self.embedding.weight, std=config.d_model**-0.5)
        if config.encoder_layers:
            self.encoder = Stack(config, config.encoder_layers, causal=False)
        if config.decoder_layers:
            self.decoder = Stack(config, config.decoder_layers, causal=True)
        self.output = None if config.output == "none" else parts.OUTPUTS[config.output](config)

    def encode(self, source: Batch, record: Recorder = OFF) -> Memory:
        return self.encoder(source, self.embedding, None, record.within(stack="encoder"))

    def decode(self, target: Batch, memory: Memory | None, record: Recorder = OFF) -> Memory:
        return self.decoder(target, self.embedding, memory, record.within(stack="decoder"))

    def logits(self, last: Memory, record: Recorder = OFF) -> Tensor:
        assert self.output is not None
        return self.output(last.vectors, self.embedding.weight, last.masks.padding, record)

    def forward(self, source: Batch | None, target: Batch | None, record: Recorder = OFF) -> Tensor:
        """Logits, [batch, token, vocabulary]; the last vectors, if the model has no output layer."""
        memory = None if source is None else self.encode(source, record)
        last = memory if target is None else self.decode(target, memory, record)
        assert last is not None
        return last.vectors if self.output is None else self.logits(last, record)


def probabilities(logits: Tensor, record: Recorder = OFF) -> Tensor:
    return record("probabilities", logits.softmax(dim=-1), Softmax(logits))
