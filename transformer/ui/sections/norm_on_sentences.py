"""The visitor's sentence in a batch, at one norm of the trained twins."""

import streamlit as st

from transformer.checkpoints.loading import TWINS
from transformer.errors import InputError
from transformer.labs.bounds import require_short
from transformer.labs.norm_on_sentences import Findings, Sentence, experiments, in_decoder, norm_names
from transformer.run import Model
from transformer.ui import canvas, words
from transformer.ui.memory import model_named, remembered
from transformer.ui.page import see_in_walkthrough
from transformer.ui.visit import Visit, trace_of
from transformer.ui.words import say
from transformer.views import norms
from transformer.views.digits import number
from transformer.views.panel import Axis, Panel

MAX_MATES = 7
ROUNDING = 1e-4  # changes below this are float32's own noise


def findings(model: Model, batch: tuple[Sentence, ...], stand_in: Sentence, norm: str, padding: int) -> Findings:
    return experiments(model.network, batch, stand_in, norm, padding)


def sentence(text: str, target: str | None = None) -> Sentence:
    """With the LayerNorm twin's translation as its target, unless one is given."""
    trace = trace_of(model_named(TWINS["layer"]), text, target)
    require_short(trace)
    return Sentence(tuple(trace.source_ids), tuple(trace.target_ids))


def mate(text: str, name: str) -> Sentence:
    try:
        return sentence(text)
    except InputError as error:
        raise InputError("bad_field", field=name, reason=error) from error


def on_sentences(visit: Visit) -> None:
    reference = model_named(TWINS["layer"])
    if visit.model_name not in TWINS.values():
        words.notice("norms.uses_twins")
    first, second, third = st.columns([3, 3, 2])
    lines = first.text_area(
        say("norms.mates"), "我的老师很喜欢茶。\n猫来了！", key="mates", height=120, persist_state="session"
    )
    stand_in = second.text_input(say("norms.stand_in"), "Two dogs ran home.", key="stand_in", persist_state="session")
    norm = second.selectbox(
        say("norms.which_norm"), norm_names(reference.network), key="which_norm", persist_state="session"
    )
    padding = third.slider(say("norms.extra_padding"), 1, 20, 5, key="extra_padding", persist_state="session")
    texts = [line for line in lines.splitlines() if line.strip()]
    if not 1 <= len(texts) <= MAX_MATES:
        raise InputError("mate_count", count=len(texts), limit=MAX_MATES)

    batch = (
        sentence(visit.text, visit.target),
        *(mate(text, f"{say('norms.mate')} {place}") for place, text in enumerate(texts, 1)),
    )
    other = mate(stand_in, say("norms.stand_in"))
    found = {kind: remembered(findings, model_named(TWINS[kind]), batch, other, norm, padding) for kind in norms.NAMES}

    def labels(each: Sentence, at: str) -> list[str]:
        return reference.vocabulary.tokens(each.source if at.startswith("encoder") else each.target).labels

    for column, (kind, each) in zip(st.columns(2), found.items(), strict=True):
        with column:
            panels = norms.whole_batch(
                each.recorded, [labels(member, norm) for member in batch], kind, words.language()
            )
            canvas.panels(f"batch-{kind}", panels, height=360)

    def largest(kind: str, experiment: str) -> str:
        change = found[kind].changes[experiment].abs().max().item()
        return say("norms.no_change") if change < ROUNDING else number(change)

    names = list(found["batch"].changes)
    left, right = st.columns(2)
    with left:
        words.explain("norms.experiments_text")
        rows = [[say(f"norms.experiment_{name}"), *(largest(kind, name) for kind in found)] for name in names]
        words.table([say("norms.experiment"), *norms.NAMES.values()], rows)
        words.aside("norms.future_aside", norm=in_decoder(norm))
        if visit.model_name in TWINS.values():
            see_in_walkthrough(f"{norm}.normalized")
    with right:
        shown = st.selectbox(
            say("norms.where_it_moved"), names, key="experiment", format_func=words.sayer("norms.experiment_")
        )
        changes = {kind: each.changes[shown] for kind, each in found.items()}
        limit = max(ROUNDING * 100, *(change.abs().max().item() for change in changes.values()))
        length, width = changes["batch"].shape
        tokens = Axis.of(
            say("browser.token"), labels(batch[0], in_decoder(norm) if shown == "future" else norm)[:length]
        )
        features = Axis.counting(say("browser.feature"), width)
        canvas.panels(
            "moved",
            [Panel(norms.NAMES[kind], change, tokens, features, limit=limit) for kind, change in changes.items()],
            170,
        )
