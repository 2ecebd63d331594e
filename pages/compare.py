"""Two translators on many sentences, in plain Streamlit, pandas and Plotly. To read it, start at the bottom.

Streamlit runs this whole script again after every click, so whatever is slow goes through `once`, the app's cache.
"""

from functools import partial

import streamlit as st

import transformer
from transformer.checkpoints.loading import TWINS
from transformer.embed.visitor import visitor
from transformer.topics.compare import charts, comparison, norms_math, scores_math, sentences
from transformer.topics.compare.comparison import LETTERS, Comparison
from transformer.ui import spreadsheet

you = visitor()
say, language, once = you.say, you.language, you.context().once


def warn(*lines: str) -> None:
    """`st.text` shows the visitor's words as they are. `st.warning` would read them as Markdown."""
    st.container(border=True).text("\n".join(f"⚠ {line}" for line in lines))


def ask_for_text() -> str:
    """With a key and `persist_state`, a widget keeps its value across languages and pages."""
    st.session_state.setdefault("compare_text", sentences.EXAMPLE)
    text = st.text_area(say("compare.sentences"), height=170, key="compare_text", persist_state="session")
    with st.container(horizontal=True, gap="xsmall"):
        st.button(say("compare.run"), type="primary")  # the box sends its text as soon as it is left
        with st.popover(say("compare.upload")):
            label = say("compare.upload_text", limit=sentences.MAX_SENTENCES)
            key = f"compare_file_{st.session_state.setdefault('compare_uploads', 0)}"
            st.file_uploader(label, key=key, on_change=take_upload, args=(key,), max_upload_size=1)
        if not text.strip():
            st.button(say("compare.example"), on_click=lambda: st.session_state.update(compare_text=sentences.EXAMPLE))
    return text


def take_upload(key: str) -> None:
    """A file's text goes into the box, where it can be corrected. A new key empties the uploader for the next."""
    if file := st.session_state[key]:
        st.session_state.compare_uploads += 1
        try:
            st.session_state.compare_text = sentences.text_of_file(file.getvalue(), file.name)
        except transformer.InputError as error:
            st.session_state.compare_refusal = error


def ask_for_model(letter: str, usual: str) -> str:
    """A link may name the model, as `a=…` or `b=…`."""
    offered, linked = you.models.names(), st.query_params.get(letter.lower())
    first = offered.index(linked if linked in offered else usual)
    label = say("compare.model", letter=letter)
    return st.selectbox(label, offered, first, key=f"compare_{letter}", persist_state="session")


def translate(text: str, names: list[str]) -> Comparison:
    """Streamlit can end a script at any of its own calls, so a closed tab stops this work at the next progress."""
    bar = st.empty()
    try:
        models = [you.models.model(name) for name in names]
        progress = partial(bar.progress, text=say("compare.translating"))
        found = comparison.compare(models, once(sentences.read, text), once, progress)
    except transformer.InputError as error:
        warn(error.message(language))
        st.stop()
    bar.empty()
    if remarks := comparison.remarks(found, language):
        warn(*remarks)
    if not found.rows:
        st.stop()
    return found


def show_scores(found: Comparison, is_example: bool) -> None:
    st.markdown(f"##### {comparison.summary(found.rows, language)}", anchors=False)
    results = once(scores_math.results, found.rows, found.spelling)
    if not results:
        st.text(say("compare.no_references"))
        return
    st.table(comparison.score_table(results, language), hide_index=True, border="horizontal")
    st.text("\n".join(comparison.verdict(result, language) for result in results))
    note = say("compare.example_note") if is_example else ""
    st.caption(say("compare.method") + note, help=say("compare.method_text"))


def show_table(found: Comparison) -> str | None:
    """Returns the sentence of the ticked row. The key follows the sentences, so a tick never passes to another."""
    table = once(comparison.sentence_table, found.rows, found.labels, found.spelling, language)
    texts = tuple(row.text for row in found.rows)
    picked = st.dataframe(
        spreadsheet.on_screen(table),
        height=250 if len(table) > 6 else "content",
        hide_index=True,
        placeholder="",
        on_select="rerun",
        selection_mode="single-row",
        key=f"compare_rows_{hash(texts)}",
    ).selection.rows
    with st.container(horizontal=True, vertical_alignment="center"):
        file = spreadsheet.as_csv(table)
        st.download_button(say("compare.save"), file, "sentences.csv", "text/csv", on_click="ignore")
        st.caption(say("compare.picked" if picked else "compare.pick"))
    return texts[picked[0]] if picked else None


def look_inside(sentence: str, names: list[str]) -> None:
    """`transformer.show` puts any page of the app into this one."""
    pages = {page: say(f"shell.page_{page}") for page in ("attention", "walkthrough")}
    models = dict(zip(LETTERS, names, strict=True))
    choose = partial(st.segmented_control, required=True, label_visibility="collapsed", persist_state="session")
    with st.container(horizontal=True):
        page = choose(say("compare.view"), pages, default="attention", format_func=pages.get, key="compare_view")
        letter = choose(say("compare.inside"), models, default="A", key="compare_inside")
    transformer.show(page, text=sentence, model=models[letter])


def show_movement(found: Comparison) -> None:
    with st.spinner(say("compare.measuring")):
        moved = [once(norms_math.movement, *each) for each in zip(found.models, found.samples, strict=True)]
    st.plotly_chart(charts.movement(found.labels, moved, language), config=charts.CONFIG)
    finding = say("compare.movement", a=moved[0][1], b=moved[1][1])
    st.caption(finding, help=say("compare.movement_text", count=len(found.samples[0])))


def show_statistics(found: Comparison) -> None:
    st.text(say("compare.norms_text", count=len(found.samples[0])))
    tables = [once(norms_math.statistics, *each) for each in zip(found.models, found.samples, strict=True)]
    figures = charts.statistics(found.labels, tables, language)
    for column, figure in zip(st.columns(len(figures)), figures, strict=True):
        column.plotly_chart(figure, config=charts.CONFIG)


left, middle, right = st.columns([5, 6, 5], gap="medium")
with left:
    text = ask_for_text()
    with st.container(horizontal=True, gap="xsmall"):
        names = [ask_for_model("A", TWINS["layer"]), ask_for_model("B", TWINS["batch"])]
    you.put_in_address(a=names[0], b=names[1])
with middle:
    if refusal := st.session_state.pop("compare_refusal", None):
        warn(refusal.message(language))
    found = translate(text, names)
    show_scores(found, is_example=text == sentences.EXAMPLE)
if sentence := show_table(found):
    look_inside(sentence, names)
with right:  # filled late, so that the table need not wait for it
    show_movement(found)
show_statistics(found)
