"""Every term, in the order of the course, with the symbols that other courses use beside ours."""

from html import escape

import streamlit as st

from transformer.course.glossary import entries
from transformer.course.path import CHAPTER_OF, STOPS
from transformer.embed.visitor import visitor
from transformer.export.worksheet.document import typeset

you = visitor()
st.subheader(you.say("shell.page_glossary"), anchor=False)
st.text(you.say("glossary.introduction"))
wanted = st.text_input(you.say("glossary.search"), width=420).strip().casefold()

terms = sorted(entries(you.language)["terms"].values(), key=lambda term: STOPS.index(term["stop"]))
found = [term for term in terms if wanted in f"{term['name']} {term['text']} {term['symbols']}".casefold()]
if not found:
    st.text(you.say("glossary.nothing_found"))
for term in found:
    name, meaning, stop = st.columns([2, 7, 2], gap="xsmall")
    name.html(f"<b>{escape(term['name'])}</b>")
    meaning.html(f"{typeset(term['text'])}<br><small>{typeset(term['symbols'])}</small>")
    with stop:
        you.link_to_stop(you.say(f"course.{CHAPTER_OF[term['stop']]}_short") + " →", term["stop"])
