"""What a newcomer types first comes out right."""

import csv
import json
from pathlib import Path

import pytest

from transformer.checkpoints.loading import BUNDLED_FOLDER, TWINS
from transformer.ui.examples import EXAMPLES

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("你好", "Hello!"),
        ("谢谢", "Thank you."),
        ("早上好", "Good morning."),
        ("我叫小明", "My name is Xiaoming."),
        ("我今年25岁。", "I'm 25 years old this year."),
        ("Hello.", "你好。"),
        ("i have a cat.", "我有一只猫。"),
        ("I HAVE A CAT", "我有一只猫。"),
        ("The dog didn't go because it was too tired.", "狗没有去，因为它太累了。"),
    ],
)
def test_first_sentences(model, typed, expected):
    assert model.translate(typed) == expected


def test_common_words_stay_whole(model):
    words = ["Hello", "I", "am", "a", "good", "student", "and", "i", "like", "morning", "coffee"]
    assert model.run(" ".join(words)).source_tokens == [*words, "</s>"]


def test_the_labels_of_the_beginners_sentences_are_of_these_weights(model):
    with (ROOT / "data" / "beginners.tsv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t"))[1::5]
    assert [model.translate(typed) for typed, _, _ in rows] == [output for _, output, _ in rows]


def test_the_example_that_is_said_to_fail_does(model):
    (failing,) = (each for each in EXAMPLES["glass"] if each.fails)
    assert model.translate(failing.text) == "The Great Wall is very strong."


@pytest.mark.parametrize("name", TWINS.values())
def test_the_card_has_the_scores_that_the_app_shows(name):
    scores = json.loads((BUNDLED_FOLDER / name / "scores.json").read_text())
    card = (ROOT / "docs" / "model-card.md").read_text(encoding="utf-8")
    assert f"| `{name}` | {scores['zh_to_en']} | {scores['en_to_zh']} |" in card
    assert (BUNDLED_FOLDER / name / "model.safetensors").stat().st_size < 12_000_000
