"""Lesson plans, a worksheet, and the tour as a file."""

from functools import partial

import streamlit as st

from transformer import InputError
from transformer.embed.visitor import visitor
from transformer.views import take_home, worksheet
from transformer.views.course.navigation import stop_label
from transformer.views.course.plans import PLANS, schedule

you = visitor()
context, say = you.context(), you.say
plan, handouts = st.columns([3, 1], gap="large")

with plan:
    st.subheader(say("plans.title"), anchor=False)
    length = st.segmented_control(
        say("plans.minutes"), list(PLANS), default=min(PLANS), required=True, key="minutes", bind="query-params"
    )
    st.text(say("plans.introduction"))
    for part, start, end, stops in schedule(length):
        minutes, links, advice = st.columns([1, 5, 6], gap="xsmall", vertical_alignment="center")
        minutes.html(f"<b>{start}–{end}</b>")
        with links.container(horizontal=True, gap=None):
            for stop in stops:
                you.link_to_stop(f":primary[{stop_label(context, stop)}]", stop)
        advice.html(worksheet.typeset(say(f"plans.{part}")))

with handouts:
    st.subheader(say("worksheet.form_title"), anchor=False)
    st.text(say("worksheet.form_text"))
    seed = st.number_input(say("worksheet.seed"), 0, worksheet.LARGEST_SEED, 1, key="sheet", bind="query-params")
    for name, label, solved in (("worksheet", "save_sheet", False), ("answer-key", "save_key", True)):
        sheet = partial(worksheet.document, seed, you.language, solved)
        file = f"{name}-{seed}-{you.language}.html"
        st.download_button(say(f"worksheet.{label}"), sheet, file, "text/html", on_click="ignore")

    st.subheader(say("take_home.heading"), anchor=False)
    st.text(say("take_home.text", tokens=take_home.MAX_TOKENS, size=take_home.MAX_MEGABYTES))
    if st.button(say("take_home.make"), disabled=not context.runs):
        try:
            with st.spinner(say("take_home.making")):
                tour = take_home.tour_page(context)
            st.download_button(say("take_home.save"), tour, "tour.html", "text/html", on_click="ignore", type="primary")
        except InputError as error:
            st.warning(error.message(you.language))
