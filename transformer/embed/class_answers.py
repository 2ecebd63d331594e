"""The teachers' page's part for handed-in answers, in plain Streamlit. They stay in the teacher's session only."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from transformer.course.hand_in.collection import Collection, collect
from transformer.course.hand_in.files import MAX_FILES, with_files
from transformer.course.hand_in.marking import Marker
from transformer.course.hand_in.report import URGENT, Report, tint
from transformer.embed.arrival import arrive
from transformer.embed.requests import ViewState
from transformer.embed.turns import turn_of
from transformer.embed.visitor import Visitor
from transformer.errors import InputError
from transformer.ui.context import ModelStore, PageContext
from transformer.ui.spreadsheet import as_csv, on_screen

SECONDS_OF_MARKING = 120  # then it pauses, until the teacher asks for more
CHAT = "hand_in_chat"


@dataclass
class ClassAnswers:
    """Unlike an uploader's files, these outlive a visit to another page."""

    files: list[tuple[str, str]] = field(default_factory=list)
    uploads: int = 0  # the uploader gets a new key after each, which empties it
    refusal: InputError | None = None
    texts: list[tuple[str, str]] = field(default_factory=list)
    collection: Collection = field(default_factory=Collection)  # of those texts
    marker: Marker | None = None
    deadline: float = 0

    def take_upload(self, key: str) -> None:
        self.uploads += 1
        try:
            self.files = with_files(self.files, [(each.name, each.getvalue()) for each in st.session_state[key]])
        except InputError as error:
            self.refusal = error

    def clear(self) -> None:
        self.files, st.session_state[CHAT] = [], ""

    def allow_marking(self) -> None:
        self.deadline = time.monotonic() + SECONDS_OF_MARKING


def collect_answers(you: Visitor) -> None:
    kept: ClassAnswers = st.session_state.setdefault("hand_in", ClassAnswers())
    st.text(you.say("hand_in.introduction"))
    texts = _inputs(you, kept)
    try:
        if texts != kept.texts:
            kept.collection, kept.texts = collect(texts), texts
            kept.allow_marking()
    except InputError as error:
        kept.refusal = error
    if kept.refusal:
        st.warning(kept.refusal.message(you.language))
        kept.refusal = None
    if kept.texts:
        _results(Report(kept.collection, _marked(you, kept)))


def _inputs(you: Visitor, kept: ClassAnswers) -> list[tuple[str, str]]:
    left, right = st.columns([3, 2], gap="medium")
    chat = left.text_area(you.say("hand_in.chat"), height=68, key=CHAT, persist_state="session")
    right.file_uploader(
        you.say("hand_in.files", limit=MAX_FILES),
        accept_multiple_files=True,
        max_upload_size=3,
        key=(key := f"hand_in_files_{kept.uploads}"),
        on_change=partial(kept.take_upload, key),
    )
    texts = [*kept.files, ("", chat)] if chat.strip() else kept.files
    with left.container(horizontal=True, vertical_alignment="center"):
        st.button(you.say("hand_in.mark"), type="primary")  # the box sends its text as soon as it is left
        if texts:
            st.button(you.say("hand_in.clear"), on_click=kept.clear)
    if kept.files:
        right.text(you.say("hand_in.file_count", count=len(kept.files)))
    return texts


@contextmanager
def _context_of(models: ModelStore, run: dict[str, str]) -> Iterator[PageContext]:
    """As at a stop of the course."""
    with turn_of(run):
        yield arrive(ViewState(page="course", run=run), [], models, any_run=False).context


def _marked(you: Visitor, kept: ClassAnswers) -> Marker:
    """Streamlit can stop a script at any of its own calls, so a closed tab ends the work at the next progress."""
    if kept.marker is None or (kept.marker.models, kept.marker.language) != (you.models.names(), you.language):
        kept.marker = Marker(you.models.names(), you.language)
        kept.allow_marking()
    place = st.empty()
    for done in kept.marker.ask(kept.collection.students, partial(_context_of, you.models)):
        if time.monotonic() > kept.deadline:
            with place.container(horizontal=True, vertical_alignment="center", border=True):
                st.button(you.say("hand_in.go_on"), on_click=kept.allow_marking, type="primary")
                st.text(you.say("hand_in.paused"))
            return kept.marker
        place.progress(done, you.say("hand_in.marking"))
    place.empty()
    return kept.marker


def _results(report: Report) -> None:
    say = report.say
    if not report.students:
        st.warning(say("nothing"))
    if report.remarks:
        urgent = sum(remark.kind in URGENT for remark in report.remarks)
        label = say("set_aside", count=len(report.remarks))
        with st.expander(f"{label} · :orange[**{say('urgent', count=urgent)}**]" if urgent else label):
            st.dataframe(on_screen(report.set_aside()), hide_index=True)
    if not report.students:
        return

    left, right = st.columns([2, 1], gap="medium")
    with left:
        st.subheader(say("table", count=len(report.students)), anchor=False)
        table = report.table()
        picked = st.dataframe(
            on_screen(table).map(tint),
            hide_index=True,
            column_config={say("name"): st.column_config.Column(pinned=True, width=130)},
            on_select="rerun",
            selection_mode="single-row",
            key=f"hand_in_rows_{hash(tuple(each.name for each in report.students))}",  # so that no tick passes on
        )
        st.caption(say("legend"))
        if picked.selection.rows:
            st.dataframe(on_screen(report.answers(picked.selection.rows)), hide_index=True)
        everybody = list(range(len(table)))
        with st.container(horizontal=True):
            st.download_button(say("save_table"), as_csv(table), "class.csv", "text/csv", on_click="ignore")
            st.download_button(
                say("save_answers"),
                lambda: as_csv(report.answers(everybody)),
                "answers.csv",
                "text/csv",
                on_click="ignore",
            )
    with right:
        st.subheader(say("mistakes"), anchor=False)
        if report.mistakes():
            st.plotly_chart(report.chart(), config={"displayModeBar": False})
        else:
            st.text(say("no_mistakes"))
