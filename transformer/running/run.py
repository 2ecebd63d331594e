"""What to compute, as plain data. It is the key of the app's cache, and part of its link."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from transformer.running.decoding import GREEDY, Sampling
from transformer.running.model import Model
from transformer.running.patching import Patch
from transformer.running.switches import without
from transformer.text.vocabulary import TokenizerOptions
from transformer.trace.recorder import Edits
from transformer.trace.trace import Trace

AS_TEXT = TokenizerOptions()


class GradientStep(NamedTuple):
    """One step of gradient descent, on one pair."""

    text: str
    target: str
    learning_rate: float


class Weights(NamedTuple):
    """Which state of a model: as shipped or at a snapshot, and then after any lessons; and how it reads."""

    model: str
    snapshot: int | None = None
    gradient_steps: tuple[GradientStep, ...] = ()
    reading: TokenizerOptions = AS_TEXT


@dataclass(frozen=True)
class Run:
    model: str
    text: str
    target: str | None = None  # fed to the decoder, which then writes nothing itself
    picks: tuple[int, ...] = ()  # its first tokens, chosen by hand; it writes on from them
    sampling: Sampling = GREEDY
    beams: int = 1
    off: tuple[str, ...] = ()  # keys of the model's `switches`
    patch: Patch | None = None  # in a run with nothing off
    snapshot: int | None = None
    gradient_steps: tuple[GradientStep, ...] = ()
    reading: TokenizerOptions = AS_TEXT
    backward: bool = False

    @property
    def weights(self) -> Weights:
        return Weights(self.model, self.snapshot, self.gradient_steps, self.reading)

    def plain(self) -> "Run":
        """Whole, and greedy."""
        return Run(
            self.model,
            self.text,
            self.target,
            snapshot=self.snapshot,
            gradient_steps=self.gradient_steps,
            reading=self.reading,
        )

    def free(self) -> "Run":
        return replace(self, target=None)

    def edits(self, model: Model) -> Edits | None:
        if self.off:
            return without(model.switches, self.off)
        return self.patch and self.patch.edits(Run(self.model, self.patch.donor, picks=self.picks).trace(model))

    def trace(self, model: Model) -> Trace:
        """`model` has this run's `weights`."""
        edits = self.edits(model)
        return model.record(self.text, self.target, edits, self.sampling, self.beams, None, self.picks, self.backward)
