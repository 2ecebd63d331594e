"""The worksheet and its answer key, each as one HTML file to print."""

import math
import re
from html import escape

from transformer.catalogue import phrase
from transformer.export import assets
from transformer.export.worksheet.exercises import Exercise, Grid, Question, exercises
from transformer.export.worksheet.pencil_math import DECIMALS
from transformer.ui.digits import number

LARGEST_SEED = 999_999

_INSIDE_A_FORMULA = re.compile(r" (?=[=/+×]|− )|(?<=[=/+−×γηΣ]) | (?=[^ \[]*\])|(?<=\b[XQÂx]) (?=[WKV])")


def document(seed: int, language: str, solved: bool) -> str:
    def say(key: str, **values: object) -> str:
        return phrase(key, language, **values)

    sheet = exercises(seed, language)
    title = say("worksheet.key_title" if solved else "worksheet.title", seed=seed)
    if solved:
        drift = max(grid.drift for each in sheet for question in each.questions for grid in question.grids)
        remark = tag("p", typeset(say("worksheet.drift", drift=math.ceil(drift * 10**DECIMALS) / 10**DECIMALS)))
    else:
        remark = tag("p", "".join(tag("span", say(f"worksheet.{each}")) for each in ("name", "date")), "fields")
    head = tag("h1", typeset(title)) + tag("p", typeset(say("worksheet.rules", decimals=DECIMALS))) + remark
    body = "\n".join(exercise_html(language, place, each, solved) for place, each in enumerate(sheet, 1))
    return assets.filled(
        "export/worksheet/worksheet.html",
        language=language,
        title=escape(title),
        style=assets.text_of("export/worksheet/worksheet.css"),
        kind="key" if solved else "sheet",
        body=tag("header", head) + body,
    )


def exercise_html(language: str, place: int, exercise: Exercise, solved: bool) -> str:
    title = tag("h2", typeset(f"{place}. {phrase(f'worksheet.{exercise.name}_title', language)}"))
    given = tag("div", "".join(grid_html(each, filled=True) for each in exercise.given), "grids given")
    questions = [
        question_html(f"{place}.{part}", each, language, solved) for part, each in enumerate(exercise.questions, 1)
    ]
    opening = tag("div", title + tag("p", prose(exercise.text)) + given, "opening")
    return tag("section", opening + "\n".join(questions), exercise.name)


def question_html(label: str, question: Question, language: str, solved: bool) -> str:
    answers = [grid_html(each, solved) for each in question.grids]
    if question.answer:
        answers.append(tag("p", prose(question.answer), "answer") if solved else tag("p", "", "ruled"))
    working = "".join(working_html(each.lines(language)) for each in question.grids) if solved else ""
    asked = tag("p", f"<b>{label}</b> {prose(question.text)}")
    return tag("div", asked + tag("div", "".join(answers), "grids") + working, "question")


def working_html(lines: list[str]) -> str:
    """In as many columns as its longest line leaves room for."""
    items = "".join(tag("li", typeset(line)) for line in lines)
    return f'<ul style="--longest: {max(map(len, lines))}">{items}</ul>' if lines else ""


def grid_html(grid: Grid, filled: bool) -> str:
    rows = [tag("th", typeset(grid.symbol), "symbol") + "".join(tag("th", escape(label)) for label in grid.columns)]
    for label, entries in zip(grid.rows, grid.entries, strict=True):
        rows.append(tag("th", escape(label)) + "".join(tag("td", number(each.value) * filled) for each in entries))
    return tag("table", "".join(tag("tr", row) for row in rows))


def tag(name: str, markup: str, style: str = "") -> str:
    return f'<{name} class="{style}">{markup}</{name}>' if style else f"<{name}>{markup}</{name}>"


def typeset(text: str) -> str:
    """ "W_Q" and "10000^(2i/d)", with real subscripts and superscripts."""
    return re.sub(r"\^\(([^)]*)\)", r"<sup>\1</sup>", re.sub(r"_([A-Za-z0-9]+)", r"<sub>\1</sub>", escape(text)))


def prose(text: str) -> str:
    """A line does not break inside a formula."""
    return typeset(_INSIDE_A_FORMULA.sub("\u00a0", text))
