"""Finds heads by the weight between two tokens, or by a pattern."""

from statistics import median

import streamlit as st

from transformer.labs import heads
from transformer.labs.what_if import Head
from transformer.trace.transcript import attention_step
from transformer.ui import canvas, model_picker, words
from transformer.ui.examples import IT_AND_DOG, IT_AND_DOG_IN_CHINESE
from transformer.ui.page import head_label
from transformer.ui.sections.attention import select
from transformer.ui.visit import Visit
from transformer.ui.words import say
from transformer.views.attention import Selection

SHOWN = 8

# Model → its sentence, the pronoun, and the noun that it stands for.
CLASSICS = {
    "google-bert/bert-base-uncased": (IT_AND_DOG, "it", "dog"),
    "google-bert/bert-base-chinese": (IT_AND_DOG_IN_CHINESE, "它", "狗"),
}


def prepare_classic(visit: Visit) -> None:
    """Once the classic example's model and sentence have arrived, picks its two tokens and opens their best head."""
    state = st.session_state
    if state.get("classic") != visit.model_name or visit.text != CLASSICS[visit.model_name][0]:
        return
    trace, (_, pronoun, noun) = visit.trace, CLASSICS[state.pop("classic")]
    query, key = trace.source_tokens.index(pronoun), trace.source_tokens.index(noun)
    state.update({"find_by": "pair", "find-query-position": query, "find-key-position": key})
    select(Selection(*heads.ranked(trace, "encoder", heads.one_cell(trace, "encoder", query, key))[0][0], query))


def classics() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        for model, (text, pronoun, noun) in CLASSICS.items():
            if st.button(say("attention.classic", pronoun=pronoun, noun=noun, model=model.split("/")[1])):
                st.session_state["classic"] = model
                if not model_picker.at_hand(model):
                    model_picker.ask_for_model(model, text)
                    continue
                with words.problems_shown(), st.spinner(say("shell.loading")):
                    model_picker.choose(model, text)
                    st.rerun()


def find_head(visit: Visit) -> None:
    trace = visit.trace
    kinds = list(trace.attention_layers())
    controls, results = st.columns(2, gap="medium")
    with controls:
        by = st.selectbox(
            say("attention.find_by"), ["pair", *heads.PATTERNS], key="find_by", format_func=words.sayer("attention.by_")
        )
        kinds = kinds if by == "pair" else [kind for kind in kinds if kind != "cross"]
        kind = st.radio(say("attention.find_in"), kinds, format_func=words.sayer("browser."), horizontal=True)
        queries, keys = (trace.tokens_along(attention_step(kind, 0), axis).labels for axis in ("query", "key"))
        query = 0
        if by == "pair":
            query = canvas.token_picker("find-query", say("browser.query"), queries, default=1)
            cells = heads.one_cell(trace, kind, query, canvas.token_picker("find-key", say("browser.key"), keys))
        else:
            cells = heads.pattern_cells(by, keys)
        classics()

    ranking = heads.ranked(trace, kind, cells)
    with results:
        if not ranking:
            words.notice("attention.nothing_to_find")
            return
        if (choice := canvas.picked("found")) is not None:
            select(Selection(*Head(*choice), query))
            st.rerun()
        entries = [{"label": head_label(*head), "values": [score], "id": head} for head, score in ranking[:SHOWN]]
        canvas.bars("found", say("attention.best_heads"), [say("browser.weight")], entries, limit=1, pickable=True)
        scores = [score for _, score in ranking]
        strong = sum(score > 0.5 for score in scores)
        words.explain("attention.spread", strong=strong, count=len(scores), median=median(scores))
        if 2 * strong < len(scores):
            words.explain("attention.most_show_nothing")
