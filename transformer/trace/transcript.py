"""The text of a run: what went in, and what came out."""

from dataclasses import dataclass, field

from transformer.text.labels import distinct
from transformer.text.vocabulary import Tokens


@dataclass(frozen=True)
class Transcript:
    model: str = ""
    text: str = ""
    output: str = ""
    source: Tokens = field(default_factory=Tokens)  # one for each encoder position
    target: Tokens = field(default_factory=Tokens)  # one for each decoder position
    following: Tokens = field(default_factory=Tokens)  # the token that came after each decoder position
    given: int = 0  # how many decoder positions were the start token or the prompt
    forced: bool = False  # the target was supplied, not generated
    finished: bool = False  # generation reached an end token
    answers: Tokens = field(default_factory=Tokens)  # those that the loss scores, in a run that went backward

    @property
    def following_labels(self) -> list[str]:
        """A repeated token carries the position at which the decoder reads it, so it has one number everywhere."""
        return distinct(self.following.labels, start=1)
