"""From all that the teacher brought to one hand-in for each student, and a list of what was set aside."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from transformer.course.hand_in.chat import Message, messages
from transformer.course.hand_in.entry import Entry, decoded
from transformer.errors import InputError

MAX_STUDENTS = 600
MAX_CHARACTERS = 3_000_000  # in all. A student who answers everything writes about 1,000
MAX_LINES = 100_000
MAX_ENTRIES = 3000  # with duplicates and quotes
MAX_UNRELATED = 1000  # those after them are passed over
SHORTEST_QUOTE = 8  # characters of a code

Values = tuple[tuple[str, str], ...]


class Remark(NamedTuple):
    """What the teacher is told of one message. Its words are "hand_in.remark_KIND"."""

    kind: str
    source: str  # a file's name, or nothing for the chat
    line: int
    excerpt: str


class Given(NamedTuple):
    """An attempt, with its run."""

    run: Values
    digest: str
    answer: str
    was_shown: bool


class Found(NamedTuple):
    entry: Entry
    source: str
    line: int

    def remark(self, kind: str) -> Remark:
        return Remark(kind, self.source, self.line, tidy(self.entry.name))


class Student(NamedTuple):
    name: str
    answers: dict[str, tuple[Given, Given]]  # the first and the last, by question
    found: Found


@dataclass
class Collection:
    students: list[Student] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)


def collect(texts: Iterable[tuple[str, str]]) -> Collection:
    """`texts` are pairs of a source and its text."""
    texts, collection = list(texts), Collection()
    require_within_limit(texts)
    if sum(len(text.splitlines()) for _, text in texts) > MAX_LINES:
        raise _too_much()
    by_sender = defaultdict[tuple[str, str], list[Found]](list)
    for found in _entries(texts, collection.remarks):
        by_sender[tidy(found.entry.name).casefold(), found.entry.browser].append(found)
    if len(by_sender) > MAX_STUDENTS:
        raise _too_much()

    namesakes = Counter[str]()
    for (name, _), own in sorted(by_sender.items(), key=lambda pair: pair[0][0]):
        student = _student(own, collection.remarks)
        namesakes[name] += 1
        if namesakes[name] > 1:
            student = student._replace(name=f"{student.name} ({namesakes[name]})")
            collection.remarks.append(student.found.remark("same_name"))
        collection.students.append(student)
    return collection


def require_within_limit(texts: list[tuple[str, str]]) -> None:
    if sum(len(text) for _, text in texts) > MAX_CHARACTERS:
        raise _too_much()


def _too_much() -> InputError:
    limits = {"characters": MAX_CHARACTERS, "lines": MAX_LINES, "entries": MAX_ENTRIES, "students": MAX_STUDENTS}
    return InputError("hand_in_too_much", **limits)


def tidy(name: str) -> str:
    """Without stray spaces, control characters or full-width letters."""
    words = unicodedata.normalize("NFKC", name).split()
    return "".join(each for each in " ".join(words) if each.isprintable() or each == "\u200d")  # which joins emoji


def _entries(texts: list[tuple[str, str]], remarks: list[Remark]) -> Iterator[Found]:
    coded, unrelated = list[tuple[str, Message]](), list[Remark]()
    for source, text in texts:
        found = list(messages(text))
        coded += [(source, each) for each in found if each.version is not None]
        if source and all(each.version is None for each in found):
            remarks.append(Remark("no_entry", source, 1, ""))
        else:
            unrelated += (
                Remark("unrelated", source, each.line, each.excerpt) for each in found if each.version is None
            )
    remarks += unrelated[:MAX_UNRELATED]
    remarks += [each._replace(kind="more_unrelated") for each in unrelated[MAX_UNRELATED : MAX_UNRELATED + 1]]
    if len(coded) > MAX_ENTRIES:
        raise _too_much()

    read, unread = list[str](), list[tuple[str, Message, str]]()
    for source, message in coded:
        try:
            yield Found(decoded(message.version or 0, message.code), source, message.line)
            read.append(message.code)
        except InputError as error:
            unread.append((source, message, error.cause.removeprefix("hand_in_")))
    for source, message, kind in unread:
        is_cut = not message.is_whole and len(message.code) >= SHORTEST_QUOTE
        is_quote = is_cut and any(code.startswith(message.code) for code in read)
        remarks.append(Remark("quote" if is_quote else kind, source, message.line, message.excerpt))


def _student(own: list[Found], remarks: list[Remark]) -> Student:
    """From one student's entries. For each question, the latest that answers it counts."""
    own = sorted(own, key=lambda each: -each.entry.made)
    latest, answers = own[0].entry, dict[str, tuple[Given, Given]]()
    parts = {each.entry.part for each in own if each.entry.made == latest.made}
    if len(parts) < latest.parts:
        remarks.append(own[0].remark("part_missing"))
    seen = []
    for found in own:
        given = _answers(found.entry)
        if given in seen:
            remarks.append(found.remark("duplicate"))
        elif found.entry.made != latest.made:
            remarks.append(found.remark("earlier"))
        answers = given | answers
        seen.append(given)
    return Student(tidy(latest.name), answers, own[0])


def _answers(entry: Entry) -> dict[str, tuple[Given, Given]]:
    runs, answers = [tuple(sorted(run.items())) for run in entry.runs], {}
    for answered in entry.answers:
        first, last = (
            Given(runs[each.run], each.digest, each.answer, bool(each.was_shown))
            for each in (answered.first, answered.last or answered.first)
        )
        answers[answered.question] = first, last
    return answers
