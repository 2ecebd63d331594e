"""A recorded run together with its text."""

from dataclasses import dataclass

from torch import nn

from transformer.text import Tokens
from transformer.trace.recorder import Step
from transformer.trace.recording import Recording

ATTENTION_KINDS = {
    "encoder": ("encoder", "self_attention"),
    "decoder": ("decoder", "self_attention"),
    "cross": ("decoder", "cross_attention"),
}


def attention_step(kind: str, layer: int, step: str = "weights") -> str:
    stack, sublayer = ATTENTION_KINDS[kind]
    return f"{stack}.{layer}.{sublayer}.{step}"


@dataclass(frozen=True)
class Transcript:
    """What went in and what came out."""

    model: str
    text: str
    output: str
    source: Tokens  # one for each encoder position
    target: Tokens  # one for each decoder position
    following: Tokens  # the token that came after each decoder position
    given: int  # how many decoder positions were the start token or the prompt
    forced: bool  # the target was supplied, not generated
    finished: bool  # generation reached an end token


class TextRecording(Recording):
    def __init__(self, steps: dict[str, Step], network: nn.Module | None, transcript: Transcript) -> None:
        super().__init__(steps, network)
        self.transcript = transcript
        self.output = transcript.output
        self.source_ids, self.source_tokens = transcript.source.ids, transcript.source.labels
        self.target_ids, self.target_tokens = transcript.target.ids, transcript.target.labels

    def tokens_along(self, name: str, axis: str) -> Tokens:
        """The tokens that label a step's "token", "query" or "key" axis."""
        reads_source = name.startswith("encoder.") or ("cross_attention" in name and axis == "key")
        return self.transcript.source if reads_source or not self.target_ids else self.transcript.target

    def attention_layers(self) -> dict[str, int]:
        """For each kind of attention that ran, in how many layers."""
        counts = dict.fromkeys(ATTENTION_KINDS, 0)
        for kind in counts:
            while attention_step(kind, counts[kind]) in self:
                counts[kind] += 1
        return {kind: count for kind, count in counts.items() if count}
