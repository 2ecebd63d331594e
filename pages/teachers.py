"""Lesson plans, a worksheet, and the tour as a file."""

from functools import partial

import streamlit as st

from transformer import InputError
from transformer.embed.visitor import visitor
from transformer.views import take_home, worksheet
from transformer.views.course.navigation import stop_label
from transformer.views.course.plans import PLANS, schedule
from transformer.views.link import Link

you = visitor()
context, say, link = you.context(), you.say, Link(st.query_params.to_dict())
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

    st.subheader(say("take_home.heading"), anchor=False)
    st.text(say("take_home.text", tokens=take_home.MAX_TOKENS, size=take_home.MAX_MEGABYTES))
    if st.button(say("take_home.make"), disabled=not context.runs):
        try:
            with st.spinner(say("take_home.making")):
                tour = take_home.tour_page(context)
            st.download_button(say("take_home.save"), tour, "tour.html", "text/html", on_click="ignore", type="primary")
        except InputError as error:
            st.warning(error.message(you.language))

you.put_in_address(minutes=length, sheet=seed)
