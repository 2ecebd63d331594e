"""What `check` returns. It is all plain data, and prints in either language."""

from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlencode

import transformer
from transformer.catalogue import phrase
from transformer.errors import InputError

# Each kind, with the stop of the course that teaches it. A cause comes before what it may lead to.
FAULTS = {
    "not_finite": "masked",
    "unregistered_parameters": "teach",
    "scrambles_heads": "concat",
    "wrong_softmax_axis": "weights",
    "mixes_batch": "norm_sentences",
    "sees_future": "masks",
    "reads_padding": "masked",
    "ignores_order": "order",
}
NOTES = {
    "unusual_scale": "root_d",
    "shared_layers": "whole",
    "sample_variance": "norm_table",
    "unused_parameters": "backward",
    "dropout_in_eval": "norm_sentences",
    "mask_only_in_training": "cache",
}


class Words:
    """An entry of `findings.toml` with its numbers, not yet put into a language."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key, self.values = key, values

    def text(self, language: str) -> str:
        return phrase(f"findings.{self.key}", language, **self.values)

    def __repr__(self) -> str:
        return self.text("en")


@dataclass
class Table:
    """Measurements that can be drawn as a small labelled matrix."""

    caption: Words
    values: list[list[float]]
    row_axis: Words
    column_axis: Words
    rows: list[str | Words]
    columns: list[str | Words]
    wrong: list[tuple[int, int]]  # the (row, column) of each cell that shows the fault


class Lesson(NamedTuple):
    page: str  # "" is the course
    parameters: dict[str, str]

    @property
    def link(self) -> str:
        return f"/{self.page}?{urlencode(self.parameters)}"


class ShowsItself:
    def _ipython_display_(self) -> None:
        try:
            transformer.show(self)  # type: ignore[arg-type]
        except InputError:  # IPython in a terminal
            print(self)


@dataclass(repr=False)
class Finding(ShowsItself):
    kind: str
    where: str  # the module's path; "" is the checked module itself
    file: str | None
    line: int | None
    evidence: list[Words]
    table: Table
    also: list[str] = field(default_factory=list)  # other modules in which the same line does the same
    language: str = "en"

    @property
    def title(self) -> Words:
        return Words(f"title_{self.kind}")

    @property
    def cause(self) -> Words:
        return Words(f"cause_{self.kind}")

    @property
    def lesson(self) -> Lesson:
        return Lesson("", {"stop": (FAULTS | NOTES)[self.kind]})

    def place(self, language: str) -> list[Words]:
        place = self.where or Words("whole_module").text(language)
        if self.also:
            place = Words("and_others", place=place, count=len(self.also)).text(language)
        return [Words("where", place=place), *([Words("line", file=self.file, line=self.line)] if self.file else [])]

    def text(self, language: str) -> str:
        link = Lesson(self.lesson.page, self.lesson.parameters | {"lang": language}).link
        lines = [*self.place(language), *self.evidence, self.cause, Words("lesson", link=link)]
        return "\n  ".join([f"[{self.kind}] {self.title.text(language)}", *(line.text(language) for line in lines)])

    def __repr__(self) -> str:
        return self.text(self.language)


@dataclass(repr=False)
class Skipped:
    kind: str
    reason: Words
    language: str = "en"

    def text(self, language: str) -> str:
        return f"[{self.kind}] {self.reason.text(language)}"

    def __repr__(self) -> str:
        return self.text(self.language)


class CannotCheck(Exception):
    """An experiment raises it to be listed as skipped."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.reason = Words(f"skip_{key}", **values)


@dataclass(repr=False)
class Report(ShowsItself):
    faults: list[Finding]
    notes: list[Finding]
    skipped: list[Skipped]
    language: str = "en"

    @property
    def verdict(self) -> Words:
        kinds = {fault.kind for fault in self.faults}
        return Words(
            "no_faults" if not kinds else "faults" if len(kinds) == 1 else "several_faults", count=len(self.faults)
        )

    def text(self, language: str) -> str:
        parts = [self.verdict.text(language), *(each.text(language) for each in self.faults)]
        if self.notes:
            parts += [Words("notes").text(language), *(each.text(language) for each in self.notes)]
        if self.skipped:
            lines: list[Words | Skipped] = [Words("skipped"), *self.skipped]
            parts.append("\n  ".join(each.text(language) for each in lines))
        return "\n\n".join(parts)

    def __repr__(self) -> str:
        return self.text(self.language)
