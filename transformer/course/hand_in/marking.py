"""Asks each handed-in question again, of the student's own run, and marks the answers. No verdict is handed in."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from transformer.analysis.bounds import require_short
from transformer.course.hand_in.collection import Given, Student, Values
from transformer.course.questions.cards import ASKED, in_words
from transformer.course.questions.marking import Choice, Number
from transformer.errors import InputError
from transformer.ui.caveats import say_of_run
from transformer.ui.context import PageContext

ASKERS = {name: ask for askers in ASKED.values() for name, ask in askers.items()}

# Why an answer has no verdict.
NO_MODEL, CHANGED, WAITING = UNMARKED = "no_model", "changed", "waiting"


class Asked(NamedTuple):
    """All that is kept of a question once its trace is gone."""

    digest: str
    words: str
    answer: Number | Choice
    right: str


class Marked(NamedTuple):
    verdict: str  # as the student's card gives it, or one of UNMARKED
    answer: str  # in words
    given: Given
    asked: Asked | None


@dataclass
class Marker:
    """For one teacher. Students who used the same sentence share the work."""

    models: list[str]  # those that this teacher may use. An entry never makes the server open another
    language: str
    asked: dict[tuple[Values, str], Asked | None] = field(default_factory=dict)

    def unasked(self, students: list[Student]) -> dict[Values, list[str]]:
        """The questions that are still to be asked, by run. Those that no student needs any more are forgotten."""
        wanted = dict.fromkeys(
            (given.run, question)
            for student in students
            for question, attempts in student.answers.items()
            for given in attempts
            if question in ASKERS and self._may_use(given)
        )
        self.asked = {key: self.asked[key] for key in wanted if key in self.asked}
        by_run: dict[Values, list[str]] = {}
        for run, question in wanted:
            if (run, question) not in self.asked:
                by_run.setdefault(run, []).append(question)
        return dict(sorted(by_run.items(), key=lambda pair: dict(pair[0])["model"]))  # so that each is loaded once

    def ask(
        self, students: list[Student], context_of: Callable[[dict[str, str]], AbstractContextManager[PageContext]]
    ) -> Iterator[float]:
        """Yields the share that is done before each run. The caller may stop there, and go on later."""
        unasked = self.unasked(students)
        for done, (run, questions) in enumerate(unasked.items()):
            yield done / len(unasked)
            self.asked |= {(run, question): None for question in questions}
            try:
                with context_of(dict(run)) as context:
                    for question in questions:
                        self.asked[run, question] = _asked(question, replace(context, language=self.language))
            except Exception:  # a fault of ours with one run must not cost the teacher the others
                logging.getLogger(__name__).exception("A handed-in question could not be asked")

    def mark(self, question: str, given: Given) -> Marked:
        if not self._may_use(given):
            return Marked(NO_MODEL, given.answer, given, None)
        if question in ASKERS and (given.run, question) not in self.asked:
            return Marked(WAITING, given.answer, given, None)
        asked = self.asked.get((given.run, question))
        if asked is None or not asked.digest.startswith(given.digest):
            return Marked(CHANGED, given.answer, given, None)
        words = given.answer
        if isinstance(asked.answer, Choice):
            picked = given.answer.split(",")
            words = " ".join(f"“{label}”" for at, label in asked.answer.options.items() if str(at) in picked) or "∅"
        return Marked(asked.answer.mark(given.answer), words, given, asked)

    def _may_use(self, given: Given) -> bool:
        return dict(given.run).get("model") in self.models


def _asked(name: str, context: PageContext) -> Asked | None:
    try:
        require_short(context.trace)
        in_english = ASKERS[name](replace(context, language="en"))
        question = in_english if context.language == "en" else ASKERS[name](context)
    except InputError:
        return None
    if in_english is None or question is None:
        return None
    words = say_of_run(context, f"questions.{name}", **question.values)
    return Asked(in_english.digest, words, question.answer, in_words(context, question.answer))
