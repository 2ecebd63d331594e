"""Lesson plans, a worksheet and the tour as a file; and the answers that a class hands in."""

from functools import partial

import streamlit as st

from transformer import InputError
from transformer.course.navigation import stop_label
from transformer.course.plans import PLANS, schedule
from transformer.embed.class_answers import collect_answers
from transformer.embed.visitor import visitor
from transformer.export.offline_tour import document as take_home
from transformer.export.worksheet import document as worksheet
from transformer.ui.url_state import UrlState

you = visitor()
context, say, link = you.context(), you.say, UrlState(st.query_params.to_dict())

parts = {part: say(f"hand_in.part_{part}") for part in ("prepare", "collect")}
part = st.segmented_control(
    say("shell.page_teachers"),
    parts,
    default=link.choice("part", list(parts)),
    format_func=lambda part: parts[part],
    required=True,
    label_visibility="collapsed",
    key="teachers_part",
    persist_state="session",
)
if part == "collect":
    you.put_in_address(part=part)
    collect_answers(you)
    st.stop()

plan, handouts = st.columns([3, 1], gap="large")

with plan:
    st.subheader(say("plans.title"), anchor=False)
    usual = link.choice("minutes", list(PLANS))
    length = st.segmented_control(say("plans.minutes"), list(PLANS), default=usual, required=True, key="minutes")
    st.text(say("plans.introduction"))
    for part, start, end, stops in schedule(length):
        minutes, links, advice = st.columns([1, 5, 6], gap="xsmall", vertical_alignment="center")
        minutes.html(f"<b>{start}–{end}</b>")
        with links.container(horizontal=True, gap=None):
            if not stops:
                st.page_link(you.pages["flow"], label=f":primary[{say('shell.page_flow')}]")
            for stop in stops:
                you.link_to_stop(f":primary[{stop_label(context, stop)}]", stop)
        advice.html(worksheet.typeset(say(f"plans.{part}")))

with handouts:
    st.subheader(say("worksheet.form_title"), anchor=False)
    st.text(say("worksheet.form_text"))
    usual = link.number("sheet", 0, worksheet.LARGEST_SEED, 1)
    seed = st.number_input(say("worksheet.seed"), 0, worksheet.LARGEST_SEED, usual, key="sheet")
    for name, label, solved in (("worksheet", "save_sheet", False), ("answer-key", "save_key", True)):
        sheet = partial(worksheet.document, seed, you.language, solved)
        file = f"{name}-{seed}-{you.language}.html"
        st.download_button(say(f"worksheet.{label}"), sheet, file, "text/html", on_click="ignore")

    st.subheader(say("offline_tour.heading"), anchor=False)
    st.text(say("offline_tour.text", tokens=take_home.MAX_TOKENS, size=take_home.MAX_MEGABYTES))
    if st.button(say("offline_tour.make"), disabled=not context.runs):
        try:
            with st.spinner(say("offline_tour.making")):
                tour = take_home.tour_page(context)
            st.download_button(
                say("offline_tour.save"), tour, "tour.html", "text/html", on_click="ignore", type="primary"
            )
        except InputError as error:
            st.warning(error.message(you.language))

you.put_in_address(part="prepare", minutes=length, sheet=seed)
