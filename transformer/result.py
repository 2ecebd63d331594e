"""The `Trace` that a run returns: a recording that can be saved and shown."""

from os import PathLike
from pathlib import Path

import torch

from transformer.trace import storage
from transformer.trace.files import write_whole
from transformer.trace.transcript import TextRecording
from transformer.views import standalone


class Trace(TextRecording):
    """Step name → tensor, in the order computed."""

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Trace)
            and (self.transcript, list(self)) == (other.transcript, list(other))
            and all(torch.allclose(self[name], other[name], rtol=0, atol=0, equal_nan=True) for name in self)
        )

    def __repr__(self) -> str:
        return f"<Trace of {self.transcript.text!r} → {self.output!r}, {len(self)} steps>"

    def save(self, path: str | PathLike[str]) -> None:
        write_whole(path, storage.to_bytes(self))

    def save_html(self, path: str | PathLike[str], language: str = "en") -> None:
        write_whole(path, standalone.page(self, language).encode())

    def _repr_html_(self) -> str:
        return standalone.inline(self)


def load_trace(path: str | PathLike[str]) -> Trace:
    steps, transcript = storage.read(Path(path))
    return Trace(steps, None, transcript)
