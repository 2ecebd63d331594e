"""What to compute, as plain data. It is the key of the app's cache, and part of its link."""

from dataclasses import dataclass, replace

from transformer.running.decoding import GREEDY, Sampling
from transformer.running.model import Model
from transformer.running.switches import without
from transformer.trace.recorder import Edits
from transformer.trace.trace import Trace


@dataclass(frozen=True)
class Run:
    model: str
    text: str
    target: str | None = None  # fed to the decoder, which then writes nothing itself
    picks: tuple[int, ...] = ()  # its first tokens, chosen by hand; it writes on from them
    sampling: Sampling = GREEDY
    beams: int = 1
    off: tuple[str, ...] = ()  # keys of the model's `switches`

    def plain(self) -> "Run":
        """Whole, and greedy."""
        return Run(self.model, self.text, self.target)

    def free(self) -> "Run":
        return replace(self, target=None)

    def edits(self, model: Model) -> Edits | None:
        return without(model.switches, self.off) if self.off else None

    def trace(self, model: Model) -> Trace:
        edits = self.edits(model)
        source, given = model.read(self.text)
        if self.target is None:
            new = model.write(source, given, edits, self.sampling, self.beams, picks=self.picks)
        else:
            new = model.read_target(self.target, given)
        return model.record(self.text, source, given, new, edits, forced=self.target is not None)
