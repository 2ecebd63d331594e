"""The two bundled translators, trained alike but for the norm."""

import json

import pandas as pd
import streamlit as st

from transformer.checkpoints.loading import BUNDLED_FOLDER, TWINS
from transformer.run import Model
from transformer.ui import figures, words
from transformer.ui.memory import model_named, remembered
from transformer.ui.visit import Visit
from transformer.ui.words import say
from transformer.views.norms import NAMES


def twins(visit: Visit) -> None:
    losses: dict[str, pd.Series[float]] = {}
    rows = []
    for norm, name in TWINS.items():
        log = pd.read_csv(BUNDLED_FOLDER / name / "log.csv", index_col="epoch")
        losses |= {
            say(f"norms.{kind}_curve", norm=NAMES[norm]): log[f"{kind}_loss"] for kind in ("validation", "training")
        }
        scores = json.loads((BUNDLED_FOLDER / name / "scores.json").read_bytes())
        translation = remembered(Model.translate, model_named(name), visit.text) if visit.runs else ""
        rows.append([NAMES[norm], f"{scores['zh_to_en']:.1f}", f"{scores['en_to_zh']:.1f}", translation])

    left, right = st.columns(2, gap="medium")
    with left:
        curves = pd.DataFrame(losses).rename_axis(say("norms.epoch"))
        figures.curves("twin-losses", say("norms.losses"), curves, say("norms.loss"), colours=(0, 0, 1, 1), height=380)
    with right:
        words.table(["", say("norms.bleu_to_english"), say("norms.bleu_to_chinese"), say("norms.your_sentence")], rows)
        words.explain("norms.twins_text")
        words.aside("norms.twins_aside")
