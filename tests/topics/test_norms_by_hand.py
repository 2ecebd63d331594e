"""The norms on sentences of numbers: the screen is held against PyTorch, by the lines that it shows."""

import random

import pytest
import torch

from tests.screens import Screen
from transformer.embed.pages import PAGES
from transformer.topics.norms.by_hand import by_hand
from transformer.ui.page import Page

TABLE = "1,4;3,10|2,5"
SWITCHES = ("count_padding", "inference", "misread", "rms")


@pytest.fixture(autouse=True)
def only_this_section(monkeypatch):
    monkeypatch.setitem(PAGES, "norms", Page(by_hand, needs_sentence=False))


def edit(row, column, text):
    return {"to": "norms", "do": "edit_cell", "row": row, "column": column, "text": text}


def paste(text, row=0, column=0):
    return edit(row, column, text) | {"do": "paste_cells"}


def resize(sentence, more):
    return {"to": "norms", "do": "resize_sentence", "sentence": sentence, "more": more}


def sides(screen):
    return {side["norm"]: side for side in screen["norms"]["sides"]}


def run_lines(screen, norm):
    names = {}
    exec("\n".join([*screen["code-input"]["lines"], *screen[f"code-{norm}"]["lines"]]), names)
    return names


def assert_pytorch_agrees(screen):
    lengths = screen["norms"]["lengths"]
    for norm, side in sides(screen).items():
        y = run_lines(screen, norm)["y"].detach()
        rows = y if len(lengths) == 1 else torch.cat([sheet[:length] for sheet, length in zip(y, lengths, strict=True)])
        torch.testing.assert_close(rows, torch.tensor(side["outputs"]), atol=1e-4, rtol=1e-4)
        row, feature = screen["norms"]["cell"]
        shown = screen.then(norm=norm)["working"]["lines"][-1]["value"]
        assert float(shown.replace("−", "-")) == pytest.approx(rows[row, feature].item(), abs=1e-3)


@pytest.mark.parametrize("seed", range(32))
def test_the_lines_of_pytorch_give_what_is_shown(seed):
    """Every set of switches, on one sentence and on several."""
    draw = random.Random(seed)
    lengths = [draw.randint(1, 4) for _ in range(draw.randint(2, 4))] if seed < 16 else [draw.randint(2, 5)]
    features = draw.randint(2, 5)
    table = "|".join(
        ";".join(",".join(str(draw.randint(-40, 40) / 4) for _ in range(features)) for _ in range(length))
        for length in lengths
    )
    link = {name: "on" for place, name in enumerate(SWITCHES) if seed >> place & 1}
    link |= draw.choice([{}, {"eps": 0.1, "gamma": -1.5, "beta": 0.3}])
    link |= {"cell": f"{sum(lengths) - 1},1", "batches": draw.choice([1, 3, 20]), "lang": draw.choice(["en", "zh"])}
    screen = Screen("norms", table=table, **link)
    assert_pytorch_agrees(screen)
    assert len([each for each in screen.all("text") if each["style"] == "notice"]) >= len(link.keys() & set(SWITCHES))
    if "inference" in link:
        assert_pytorch_agrees(screen.then(edit(0, 0, "17")))


def test_the_transpose_is_always_shown_and_counts_the_padding():
    for link in ({"table": "1,4;3,10|2,5;0,7"}, {"table": TABLE, "count_padding": "on"}):
        assert Screen("norms", **link)["code-batch"]["lines"][-1] == "y = norm(x.transpose(1, 2)).transpose(1, 2)"
    assert Screen("norms", table=TABLE)["code-batch"]["lines"][-1] == "# y = norm(x.transpose(1, 2)).transpose(1, 2)"


def test_pytorch_does_refuse_one_sample():
    screen = Screen("norms", table="1,4")
    assert "# PyTorch refuses to train on one sample." in screen["code-batch"]["lines"]
    with pytest.raises(ValueError, match="more than 1 value"):
        run_lines(screen, "batch")
    assert "every output is β" in screen.words
    assert "every output is β" not in screen.then(inference="on").words


def test_each_switch_says_what_it_did():
    screen = Screen("norms", table=TABLE, cell="0,0")
    assert sides(screen)["batch"]["statistics"][0] == pytest.approx([2, 2 / 3])
    assert "μ goes from 2 to 1.5, and its σ² from 0.667 to 1.25" in screen.then(count_padding="on").words
    assert "no padding" in screen.then(count_padding="on", table="1,4;3,10").words
    assert "average 0.857" in screen.then(rms="on").words  # 2.5 / √8.5
    assert "With 4 cells under one mean" in screen.then(misread="on").words
    assert "same result" in screen.then(misread="on", table="1,4|3,10").words


def test_the_running_statistics_batch_by_batch():
    screen = Screen("norms", table=TABLE, cell="0,1", inference="on", batches=2)
    assert screen.all("table")[0]["rows"] == [
        ["1", "0.9×0 + 0.1×6.333 = 0.633", "0.9×1 + 0.1×10.333 = 1.933"],
        ["2", "0.9×0.633 + 0.1×6.333 = 1.203", "0.9×1.933 + 0.1×10.333 = 2.773"],
    ]
    norm = run_lines(screen, "batch")["norm"]
    assert [norm.running_mean[1].item(), norm.running_var[1].item()] == pytest.approx([1.203, 2.773], abs=1e-3)
    assert [line["value"] for line in screen["working"]["lines"][:2]] == ["1.203", "2.773"]


@pytest.mark.parametrize(
    ("link", "norm", "moved"),
    [
        ({}, "batch", [[0, 0], [1, 0], [2, 0]]),
        ({}, "layer", [[0, 0], [0, 1], [0, 2]]),
        ({"inference": "on"}, "batch", [[0, 0]]),
        ({"misread": "on"}, "layer", [[row, column] for row in (0, 1) for column in range(3)]),
    ],
)
def test_an_edit_moves_the_cells_that_share_its_statistics(link, norm, moved):
    screen = Screen("norms", table="1,4,2;3,10,5|2,5,9", **link).then(edit(0, 0, "8"))
    assert sides(screen)[norm]["moved"] == moved
    address = {name: value for name, value in screen.link.items() if not name.startswith("_")}
    assert Screen("norms", **address)["norms"] == screen["norms"]


def test_a_link_with_two_axes_opens_as_a_table_of_samples():
    screen = Screen("norms", table="1,4;3,10", norm="layer", cell="1,0")
    assert (screen.answer["notes"], screen.link["table"], screen["norms"]["lengths"]) == ([], "1,4;3,10", [2])
    outputs = [[round(each) for row in side["outputs"] for each in row] for side in sides(screen).values()]
    assert outputs == [[-1, -1, 1, 1], [-1, 1, -1, 1]]
    assert [screen["working"]["lines"][0]["value"], screen["working"]["lines"][-1]["subject"]] == [
        "6.5",
        "LayerNorm Y[1, 0]",
    ]
    assert "table" in Screen("norms").link, "or else it would open the table that its reader last typed"


@pytest.mark.parametrize(
    ("table", "opened"),
    [("1,4|2", "1,4|2,0"), ("|".join("1" * 20), "|".join("1" * 16)), ("1,2;3|4,5", "1,2;3,0|4,5")],
)
def test_a_wrong_link_opens_the_nearest_table_with_a_note(table, opened):
    screen = Screen("norms", table=table)
    assert (screen.link["table"], len(screen.answer["notes"])) == (opened, 1)


@pytest.mark.parametrize(
    ("action", "table"),
    [
        (resize(1, True), "1,4;3,10|2,5;5,2"),
        (resize(1, False), "1,4;3,10"),
        (resize(2, True), "1,4;3,10|2,5|5,2"),
        ({"to": "norms", "do": "resize_features", "more": False}, "1;3|2"),
        (paste("7 8; 9 1/2", 2), "1,4;3,10|7,8;9,1%2F2"),
        (paste("7\t8", 2, 1), "1,4,0;3,10,0|2,7,8"),
        (paste("[[[1, 2], [3, 4]], [[5, 6]]]", 1, 1), "1,2;3,4|5,6"),
        (paste("7 8; 9 0"), "7,8;9,0"),
    ],
)
def test_changing_the_shape(action, table):
    screen = Screen("norms", action, table=TABLE, cell="2,1", inference="on")
    assert (screen.link["table"], screen.link["trained_on"], screen.answer["notes"]) == (table, table, [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (str(torch.ones(2, 2, 2, 2)), "has 4 axes"),
        ("[[[1, 2]], [[3]]]", "same number of features"),
        (str(torch.ones(5, 16, 16).tolist()), "1,024 numbers"),
    ],
)
def test_a_refused_paste_leaves_the_table(text, cause):
    screen = Screen("norms", paste(text), table=TABLE)
    assert (cause in screen["norms"]["problem"], screen.link["table"]) == (True, TABLE)


def test_a_bad_cell_is_named_by_its_three_axes_and_is_kept():
    screen = Screen("norms", table=TABLE, inference="on").then(edit(2, 1, "a|b")).then()
    assert 'Sentence 1, token 0, feature 1: "a|b"' in screen["norms"]["problem"]
    assert (screen["norms"]["texts"][2], screen["norms"]["sides"]) == (["2", "a|b"], [])
    assert sides(screen.then(edit(2, 1, "6")))["batch"]["moved"] == [[2, 1]]


def test_the_course_opens_on_the_picture_alone():
    screen = Screen("course", stop="norm_table")
    assert screen["norms"]["lengths"] == [2, 2]
    assert [each["key"] for each in screen.all("checkbox")] == ["more"]
    assert screen.all("code_listing") == screen.all("chart") == []
    assert_pytorch_agrees(screen.then(more="on"))
