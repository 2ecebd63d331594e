"""How the next token is chosen: by hand, by sampling, and by beam search."""

import pandas as pd
import streamlit as st

from transformer.decoding import BeamSearch, Sampling
from transformer.errors import InputError
from transformer.labs import decoding as lab
from transformer.labs.bounds import require_short
from transformer.run import Model
from transformer.ui import canvas, figures, words
from transformer.ui.memory import remembered
from transformer.ui.page import see_in_walkthrough
from transformer.ui.visit import Visit, show_output
from transformer.ui.words import say
from transformer.views.naming import NEXT_WORD
from transformer.views.next_word import candidate_bars

PRUNED_SHOWN = 3  # in each round
ROUNDS_SHOWN = 12


def writer(visit: Visit) -> Model:
    model = visit.model
    if not model.config.decoder_layers:
        raise InputError("no_decoder", model=visit.model_name)
    require_short(visit.trace)
    if (given := visit.trace.transcript.given) == model.max_tokens:  # no room to write
        raise InputError("experiment_too_long", count=given, limit=given - 1)
    return model


def pick_position(key: str, model: Model, path: lab.Path) -> int:
    return canvas.token_picker(key, say("decoding.position"), model.vocabulary.tokens(path.tokens, path.given).labels)


def by_hand(visit: Visit) -> None:
    model, state = writer(visit), st.session_state
    picked: tuple[int, ...] = state["detour"][1] if state.get("detour", [None])[0] == visit else ()
    if (choice := canvas.picked("candidates")) is not None:
        picked = tuple(choice)
        state["detour"] = (visit, picked)
    path = remembered(lab.follow, model, visit.text, picked)
    position = pick_position("detour-at", model, path)

    left, right = st.columns(2, gap="medium")
    with left:
        before = path.tokens[:position]
        entries = candidate_bars(
            path.log_probabilities[position].exp(), path.tokens[position], model.vocabulary, path.given + before, 10
        )
        entries = [entry | {"id": [*before, entry["id"]]} for entry in entries]
        canvas.bars("candidates", say("steps.likeliest"), [say("browser.probability")], entries, limit=1, pickable=True)
    with right:
        words.explain("decoding.by_hand_text")
        show_output(model, say("decoding.greedy"), model.spell(remembered(lab.follow, model, visit.text, ()).tokens))
        if picked:
            show_output(model, say("decoding.after_your_pick"), model.spell(path.tokens))
            st.button(say("decoding.undo"), on_click=lambda: state.pop("detour", None))
        see_in_walkthrough(NEXT_WORD)


def sampling(visit: Visit) -> None:
    model = writer(visit)
    left, right = st.columns([3, 2], gap="medium")
    with right:
        settings = Sampling(
            st.slider(say("decoding.temperature"), 0.0, 3.0, 1.5, 0.1, key="temperature", persist_state="session"),
            st.slider(say("decoding.top_k"), 0, 50, 5, key="top_k", persist_state="session") or None,
            st.slider(say("decoding.top_p"), 0.05, 1.0, 1.0, 0.05, key="top_p", persist_state="session"),
            st.number_input(say("shell.seed"), 0, 9999, key="sampling_seed", persist_state="session"),
        )
        words.aside("decoding.sampling_text")
    path = remembered(lab.follow, model, visit.text, (), settings)
    with left, st.container(gap="xsmall"):
        show_output(model, say("decoding.drawn"), model.spell(path.tokens))
        position = pick_position("sampled-at", model, path)
        scores = path.log_probabilities[position]
        reshaped = settings.reshape(scores)
        entries = candidate_bars(
            scores.exp(), path.tokens[position], model.vocabulary, path.given + path.tokens[:position]
        )
        entries = [entry | {"values": [*entry["values"], reshaped[entry["id"]].item()]} for entry in entries]
        title = say("decoding.in_the_draw", count=int(reshaped.count_nonzero()))
        canvas.bars("reshaped", title, [say("decoding.model_gives"), say("decoding.drawn_from")], entries, limit=1)
        see_in_walkthrough("probabilities")


def beam(visit: Visit) -> None:
    model = writer(visit)
    with st.container(horizontal=True, gap="medium"):
        width = st.slider(say("decoding.beam_width"), 1, 5, 3, key="beam_width", width=300, persist_state="session")
        search = remembered(lab.search, model, visit.text, width)
        hidden = len(search.rounds) - ROUNDS_SHOWN
        first = st.slider(say("decoding.first_round"), 0, hidden, width=300) if hidden > 0 else 0
    if search.rounds:
        beam_tree(model, search, width, first)
    winners = {"greedy": remembered(lab.search, model, visit.text, 1).best, "beam_best": search.best}
    for column, (key, best) in zip(st.columns(2), winners.items(), strict=True):
        with column:
            show_output(
                model, say(f"decoding.{key}"), model.spell(best.tokens), say("decoding.score", score=best.score)
            )
    words.aside("decoding.beam_text", count=PRUNED_SHOWN)
    see_in_walkthrough(NEXT_WORD)


def beam_tree(model: Model, search: BeamSearch, width: int, first: int) -> None:
    rounds = [each[: width + PRUNED_SHOWN] for each in search.rounds[first : first + ROUNDS_SHOWN]]
    places = {
        branch.tokens: (first + column, rank) for column, each in enumerate(rounds) for rank, branch in enumerate(each)
    }
    figure = figures.blank(say("decoding.tree"), say("decoding.round"), say("decoding.rank"), 340)
    styles = {"pruned": (3, "dot", 1, "x"), "kept": (2, "solid", 1.5, "circle"), "best": (0, "solid", 4, "square")}
    rows = []
    for branch in (branch for each in rounds for branch in each):
        fate = (
            "best" if search.best.tokens[: len(branch.tokens)] == branch.tokens else "kept" if branch.kept else "pruned"
        )
        label = model.vocabulary.label(branch.tokens[-1], branch.tokens[:-1])
        rows.append(
            (*places[branch.tokens], label, branch.score, fate, places.get(branch.tokens[:-1], places[branch.tokens]))
        )

    for fate, (colour, dash, thickness, symbol) in styles.items():
        own = [row for row in rows if row[4] == fate]
        line = {"color": figures.COLOURS[colour], "dash": dash, "width": thickness}
        edges = [point for x, y, *_, parent in own for point in (parent, (x, y), (None, None))]
        figure.add_scatter(
            x=[x for x, _ in edges],
            y=[y for _, y in edges],
            mode="lines",
            line=line,
            opacity=0.45,
            showlegend=False,
            hoverinfo="skip",
        )
        figure.add_scatter(
            x=[row[0] for row in own],
            y=[row[1] for row in own],
            text=[f"<b>{figures.literal(label)}</b> {score:.2f}" for _, _, label, score, *_ in own],
            mode="markers+text",
            textposition="top center",
            marker={"color": line["color"], "symbol": symbol, "size": 9},
            name=say(f"decoding.{fate}"),
            hoverinfo="text",
        )
    figure.update_xaxes(dtick=1, showgrid=False, zeroline=False, range=[first - 0.6, first + len(rounds) - 0.4])
    figure.update_yaxes(dtick=1, showgrid=False, zeroline=False, range=[max(map(len, rounds)) - 0.6, -0.8])
    columns = [say(f"decoding.{key}") for key in ("round", "rank", "token", "sum", "fate")]
    table = [(x, y, f"[{x}] {label}", score, say(f"decoding.{fate}")) for x, y, label, score, fate, _ in rows]
    canvas.chart("beam-tree", figure, pd.DataFrame(table, columns=columns))
