"""What the teacher sees of a class: tables, and a chart of the known mistakes."""

from collections import Counter

import pandas as pd
import plotly.graph_objects as go

from transformer.catalogue import ENTRIES, phrase
from transformer.course.hand_in.collection import Collection, Remark
from transformer.course.hand_in.lessons import LESSON_OF
from transformer.course.hand_in.marking import ASKERS, CHANGED, NO_MODEL, UNMARKED, Marked, Marker
from transformer.course.questions.marking import RIGHT, ROUGH, UNREAD, WRONG
from transformer.ui.figures import COLOURS, literal
from transformer.ui.spreadsheet import kept_as_text

NO_KNOWN_MISTAKE = (RIGHT, ROUGH, WRONG, UNREAD, *UNMARKED)
SIGNS = {RIGHT: "✓", ROUGH: "≈"} | dict.fromkeys(UNMARKED, "?")
URGENT = ("damaged", "newer", "part_missing", "no_entry", NO_MODEL, CHANGED, "same_name")  # answers may be missing
IN_ORDER = (*URGENT, "earlier", "duplicate", "quote", "unrelated", "more_unrelated")
TINTS = {"✓": "#2fc79b30", "✗": "#d95f0240", "✗ → ✓": "#d95f0218"}  # see-through, for both themes
LINK_STYLE = "color:#8666ee;fill-opacity:1"  # likewise
BAR_HEIGHT = 58


class Report:
    def __init__(self, collection: Collection, marker: Marker) -> None:
        self.language, self.students, self.remarks = marker.language, collection.students, list(collection.remarks)
        self.marks = [
            {
                question: (marker.mark(question, first), marker.mark(question, last))
                for question, (first, last) in student.answers.items()
            }
            for student in self.students
        ]
        self.questions = [question for question in ASKERS if any(question in own for own in self.marks)]
        for student, own in zip(self.students, self.marks, strict=True):
            verdicts = {marked.verdict for attempts in own.values() for marked in attempts}
            self.remarks += [student.found.remark(kind) for kind in (NO_MODEL, CHANGED) if kind in verdicts]

    def say(self, key: str, /, **values: object) -> str:
        return phrase(f"hand_in.{key}", self.language, **values)

    def table(self) -> pd.DataFrame:
        """Students by questions."""
        rows = [
            {
                self.say("name"): student.name,
                self.say("answered"): len(own),
                self.say("right_at_first"): sum(first.verdict == RIGHT for first, _ in own.values()),
                **{self.say(f"about_{question}"): _signs(*own.get(question, ())) for question in self.questions},
            }
            for student, own in zip(self.students, self.marks, strict=True)
        ]
        return kept_as_text(pd.DataFrame(rows))

    def answers(self, rows: list[int]) -> pd.DataFrame:
        """Of the students in these rows of the table: a line for each first answer, and for each last that differs."""
        lines = [
            {
                self.say("name"): self.students[row].name,
                self.say("question"): self.say(f"about_{question}"),
                self.say("attempt"): self.say(attempt),
                self.say("answer"): marked.answer,
                self.say("verdict"): self._verdict(marked),
                self.say("right_answer"): marked.asked.right.replace("−", "-") if marked.asked else "",
                self.say("sentence"): " ".join(dict(marked.given.run).get("text", "").split()),
                self.say("model"): dict(marked.given.run).get("model", ""),
                self.say("wording"): marked.asked.words if marked.asked else "",
            }
            for row in rows
            for question in self.questions
            if question in self.marks[row]
            for attempt, marked in zip(("first", "last"), _distinct(*self.marks[row][question]), strict=False)
        ]
        return kept_as_text(pd.DataFrame(lines))

    def _verdict(self, marked: Marked) -> str:
        is_known = marked.verdict not in NO_KNOWN_MISTAKE
        words = f"✗ {self._mistake(marked.verdict)}" if is_known else self.say(f"verdict_{marked.verdict}")
        return self.say("after_looking", verdict=words) if marked.given.was_shown else words

    def _mistake(self, name: str) -> str:
        """Where it has no short name, what the student was told."""
        short = f"hand_in.mistake_{name}"
        return phrase(short if short in ENTRIES else f"questions.mistake_{name}", self.language)

    def mistakes(self) -> Counter[tuple[str, str]]:
        """How many students made each known mistake on each question, at first or at last."""
        return Counter(
            (question, mistake)
            for question in self.questions
            for own in self.marks
            for mistake in dict.fromkeys(marked.verdict for marked in own.get(question, ()))
            if mistake not in NO_KNOWN_MISTAKE
        )

    def chart(self) -> go.Figure:
        """The labels stand above their bars, where a phone has room for them. A link opens in a new tab."""
        ranked = self.mistakes().most_common()
        counts = [count for _, count in ranked]
        bars = go.Bar(x=counts, orientation="h", width=0.24, text=counts, textposition="outside", cliponaxis=False)
        figure = go.Figure(bars.update(marker_color=COLOURS[1], hoverinfo="skip", constraintext="none"))
        labels = [
            {"text": self._label(*made), "x": 0, "xref": "paper", "xanchor": "left", "align": "left", "y": row - 0.12}
            | {"yanchor": "bottom", "showarrow": False, "font": {"size": 13}}
            | {"captureevents": True}  # or no click would reach the link
            for row, (made, _) in enumerate(ranked)
        ]
        scale = {"range": [0, 1.1 * max(counts)], "dtick": 1 if max(counts) < 8 else None, "side": "top"}
        return figure.update_layout(
            annotations=labels,
            height=BAR_HEIGHT * len(ranked) + 56,
            margin={"l": 4, "r": 4, "t": 56, "b": 0},
            xaxis=scale | {"title": self.say("students"), "fixedrange": True},
            yaxis={"range": [len(ranked) - 0.8, -0.8], "visible": False, "fixedrange": True},
        )

    def _label(self, question: str, mistake: str) -> str:
        address = f"./?stop={LESSON_OF[question]}&amp;lang={self.language}"
        link = f'<a href="{address}" style="{LINK_STYLE}">{self.say("lesson")}</a>'
        return f"<b>{literal(self._mistake(mistake))}</b><br>{literal(self.say(f'about_{question}'))} · {link}"

    def set_aside(self) -> pd.DataFrame:
        """What needs the teacher's attention comes first."""
        rows = [
            {
                self.say("whose"): remark.excerpt,
                self.say("what"): self.say(f"remark_{remark.kind}"),
                self.say("where"): self._place(remark),
            }
            for remark in sorted(self.remarks, key=lambda each: IN_ORDER.index(each.kind))
        ]
        return kept_as_text(pd.DataFrame(rows))

    def _place(self, remark: Remark) -> str:
        return self.say("place", source=remark.source or self.say("the_chat"), line=remark.line)


def tint(signs: object) -> str:
    """The style of a cell of the table. An answer that was wrong, and never put right unaided, stands out most."""
    colour = TINTS.get(str(signs)) or TINTS.get(str(signs)[:1])
    return f"background-color: {colour}" if colour else ""


def _distinct(first: Marked, last: Marked) -> list[Marked]:
    return [first] if first.given == last.given else [first, last]


def _signs(*attempts: Marked) -> str:
    """Such as "✗ → ✓". An answer that was given after looking at the right one stands in brackets."""
    signs = [(SIGNS.get(each.verdict, "✗"), each.given.was_shown) for each in attempts]
    return " → ".join(f"({sign})" if was_shown else sign for sign, was_shown in dict.fromkeys(signs))
