"""The bar above every page: the sentence, the model, the language, and the model's output."""

import contextlib
import re
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from transformer.catalogue import LANGUAGES
from transformer.checkpoints.loading import TWINS
from transformer.errors import InputError
from transformer.trace import storage
from transformer.ui import hosting, link, model_picker, words
from transformer.ui.examples import EXAMPLES, example_of
from transformer.ui.memory import model_named
from transformer.ui.visit import Visit, show_output
from transformer.ui.words import say
from transformer.views import standalone

LONGEST_LINKED_TEXT = 4000


def show() -> None:
    _settle_state()
    sharing = _controls()
    state = st.session_state
    visit = Visit(state["model"], state["text"], None)
    with st.container(gap=None):
        if problem := state.pop("model_problem", None):
            words.text(problem.message(words.language()), "problem")
        try:
            visit = replace(visit, target=_target(visit))
            with st.empty():
                _output(visit)
        except InputError as error:
            words.text(error.message(words.language()), "notice" if error.cause == "empty_text" else "problem")
            visit = replace(visit, runs=False)
    state["visit"] = visit
    with sharing:
        _downloads(visit)
    linked = {name: state[name] if 0 < len(state[name]) <= LONGEST_LINKED_TEXT else None for name in ("text", "target")}
    link.write(**linked, model=state["model"], lang=state["lang"])


def use_sentence(text: str) -> None:
    st.session_state["chosen"] = {"text": text, "target": ""}


def _settle_state() -> None:
    """Widgets' values can be set only before they are drawn, so links and buttons leave their wishes for here."""
    state = st.session_state
    model_picker.read_link()
    state.update(state.pop("chosen", {}))
    state.setdefault("model", model_picker.choices()[0])
    for name in ("text", "target"):
        if (value := link.take(name)) is not None:
            state[name] = value
    if "text" not in state:
        state["text"] = EXAMPLES[model_named(state["model"]).family][0].text
    state.setdefault("target", "")


def _controls() -> DeltaGenerator:
    """Returns the place for the downloads, which need the finished run."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="bar"):
        st.text_input(
            say("shell.sentence"), key="text", placeholder=say("shell.sentence_hint"), label_visibility="collapsed"
        )
        examples = EXAMPLES["glass"]
        with contextlib.suppress(InputError):  # shown with the output
            examples = EXAMPLES[model_named(st.session_state["model"]).family]
        failing = say("shell.fails")
        st.menu_button(
            say("shell.examples"),
            examples,
            format_func=lambda example: example.text + failing * example.fails,
            key="example",
            on_click=lambda: use_sentence(st.session_state["example"].text),
        )
        with st.popover(say("shell.own_translation")):
            st.text_input(say("shell.own_translation"), key="target", label_visibility="collapsed", width=420)
            words.aside("shell.own_translation_text")
        model_picker.picker()
        if hosting.visitor_is_host() and st.button(say("shell.other_model"), help=say("shell.bring_model")):
            model_picker.ask_for_model()
        sharing = st.popover(say("shell.share"))
        st.segmented_control(
            say("shell.language"),
            list(LANGUAGES),
            key="lang",
            format_func=LANGUAGES.__getitem__,
            required=True,
            label_visibility="collapsed",
        )
    return sharing


def _target(visit: Visit) -> str | None:
    target: str = st.session_state["target"]
    if not target.strip():
        return None
    if not visit.model.config.decoder_layers:
        words.notice("errors.no_decoder", model=visit.model_name)
        return None
    joins_words = (
        not visit.model.config.encoder_layers and re.match("[A-Za-z0-9]", target) and not visit.text.endswith(" ")
    )
    return f" {target}" if joins_words else target


def _output(visit: Visit) -> None:
    model, trace = visit.model, visit.trace
    transcript, example = trace.transcript, example_of(visit.text)
    remarks = []
    if not model.trained:
        remarks.append(say("shell.untrained_remark"))
    elif transcript.forced:
        remarks.append(say("shell.forced_remark"))
    elif model.name in TWINS.values():
        remarks.append(
            say("shell.failing_remark", reference=example.reference)
            if example and example.fails
            else say("shell.small_remark")
        )
    if model.trained and trace.target_ids and not transcript.forced and not transcript.finished:
        remarks.append(say("shell.unfinished_remark", count=len(trace.target_ids) - transcript.given))
    if model.vocabulary.unknown in trace.source_ids + trace.target_ids:
        remarks.append(say("shell.unknown_remark"))
    if model.unused_parts:
        remarks.append(say("shell.unused_remark", parts=", ".join(model.unused_parts)))

    if trace.target_ids:
        label = "translation" if model.family == "glass" else "output" if trace.source_ids else "continuation"
        show_output(model, say(f"shell.{label if model.trained else 'output'}"), trace.output, " ".join(remarks))
    elif trace.output:
        words.labelled(say("shell.masked_word"), trace.output, " ".join(remarks))
    else:
        hint = say("shell.type_mask" if "logits" in trace else "shell.encoder_only")
        words.labelled("", "", " ".join([hint, *remarks]))


def _downloads(visit: Visit) -> None:
    """Each file is made only when it is asked for."""
    language = words.language()
    words.explain("shell.share_text")
    if not visit.runs:
        return
    too_large = standalone.number_count(visit.trace) > standalone.MAX_NUMBERS
    st.download_button(
        say("shell.save_html"),
        lambda: standalone.page(visit.trace, language),
        "attention.html",
        "text/html",
        on_click="ignore",
        disabled=too_large,
    )
    st.download_button(
        say("shell.save_trace"), lambda: storage.to_bytes(visit.trace), "trace.safetensors", on_click="ignore"
    )
