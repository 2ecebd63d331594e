"""What the shell holds for every page: the model, the sentence, and the run that they give."""

from dataclasses import dataclass

import streamlit as st

from transformer.result import Trace
from transformer.run import Model
from transformer.ui import words
from transformer.ui.memory import model_named, remembered


@dataclass(frozen=True)
class Visit:
    """Holds names only, so that a session keeps nothing alive that the caches have let go."""

    model_name: str
    text: str
    target: str | None
    runs: bool = True  # false when the shell has shown why the text cannot run

    @property
    def model(self) -> Model:
        return model_named(self.model_name)

    @property
    def trace(self) -> Trace:
        return trace_of(self.model, self.text, self.target)


def trace_of(model: Model, text: str, target: str | None = None) -> Trace:
    return remembered(Model.run, model, text, target)


def current() -> Visit:
    visit: Visit = st.session_state["visit"]
    return visit


def show_output(model: Model, label: str, output: str, remark: str = "") -> None:
    """An untrained model's tokens are never offered as a translation."""
    words.labelled(
        label, (output or words.say("shell.nothing")) if model.trained else words.say("shell.not_a_translation"), remark
    )
