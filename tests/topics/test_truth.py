"""Words, digits and pictures say the same thing."""

import math
import re

import pytest

from tests.screens import Screen
from tests.topics.test_walkthrough import text_of, values_of
from transformer.analysis import decoding
from transformer.embed import hosting
from transformer.embed.model_store import ServerModels
from transformer.model.config import Config
from transformer.model.network import Transformer
from transformer.running.decoding import BeamSearch, Branch
from transformer.running.model import Model
from transformer.running.run import Run
from transformer.text.labels import readable
from transformer.ui import blocks, cell_explanation
from transformer.ui.context import PageContext
from transformer.ui.url_state import UrlState


def scene(**link):
    return Screen("walkthrough", **link)["walkthrough"]["scene"]


@pytest.mark.parametrize("table", ["0.1;0.1;0.1", "0.1;0.2;0.3", "0.1;0.2;-0.3;0", "1e-7;1e-7;1e-7"])
def test_a_number_equal_to_its_mean_becomes_exactly_0(table):
    lines = Screen("norms", table=table, cell="3,0" if "-0.3" in table else "1,0")["working"]["lines"]
    assert [line["value"] for line in lines[2:]] == ["0", "0"]
    assert not any(re.search("e−[12]\\d", line["value"]) for line in lines)


@pytest.mark.parametrize("table", ["0.0104;0.0105;0.0109", "1000.0001;1000.0002;1000.0007", "1;3;6;2"])
def test_every_line_is_true_on_paper(table):
    for line in Screen("norms", table=table)["working"]["lines"]:
        python = text_of(line).translate({ord("×"): "*", ord("−"): "-", ord("²"): "**2", ord("√"): "sqrt"})
        for stage in python.split(" = "):
            assert eval(stage, {"sqrt": math.sqrt}) == pytest.approx(float(line["value"].replace("−", "-")), rel=0.01)


def test_a_mask_reads_as_a_true_equation():
    (line,) = scene(step="decoder.causal_mask", cell="0,1,3")["arithmetic"]
    assert (text_of(line), line["value"]) == ("(1 if 3 ≤ 1, else 0)", "0")
    (line,) = scene(step="decoder.0.self_attention.masked", cell="0,0,1,3")["arithmetic"]
    assert (text_of(line).endswith("if the mask, 0×1, is 1; else −∞)"), line["value"]) == (True, "−∞")


@pytest.mark.parametrize(("notation", "word"), [("rows", "row"), ("columns", "column")])
def test_the_embedding_is_described_as_it_is_drawn(notation, word, trace):
    shown = scene(step="encoder.embedding", notation=notation)
    assert shown["panels"][2][notation]["name"] == "id"
    assert f"from {word} {trace.source_ids[1]} of the table" in text_of(shown["arithmetic"][0])
    assert scene(step="encoder.tokens", notation="columns")["panels"][0]["columns"]["labels"] == trace.source_tokens


@pytest.mark.parametrize(
    "step", ["encoder.0.feed_forward.activation", "decoder.0.self_attention.masked", "probabilities"]
)
def test_a_click_on_an_operand_selects_what_it_became(step):
    assert scene(step=step)["panels"][0]["selects"] == step


def test_right_to_left_tokens_are_isolated_in_a_formula():
    subject = scene(step="encoder.0.self_attention.scores", text="هذا اختبار", cell="0,0,1,3")["arithmetic"][0][
        "subject"
    ]
    assert re.fullmatch("A\\[\u2068[^\u2069]+\u2069, \u2068[^\u2069]+\u2069\\]", subject)


def test_one_head_has_its_own_formula(pocket, monkeypatch):
    network = Transformer(Config(15, 4, 1, 8, 1, 1)).eval()
    monkeypatch.setitem(hosting.OFFERED, "one", Model("one", network, pocket.vocabulary, trained=False))
    formula = scene(model="one", step="encoder.0.self_attention.concat")["formula"]
    assert "".join(text for text, _ in formula) == "C = concat(O_0)"


def test_swapping_equal_tokens_shows_no_change():
    screen = Screen("positions", part="order", text="我妹妹有两只狗。", swap=1, swap_with=2)
    assert "changes nothing" in screen.words
    assert not any(values_of(panel).any() for panel in screen["reordered"]["panels"])


def test_in_cross_attention_a_word_means_the_row_that_writes_it(trace):
    screen = Screen("attention", find_in="cross", find_key=4)
    screen = screen.then(find_query=screen["find_query"]["labels"].index("cat"))
    row = trace.target_tokens.index("a")
    best = max(trace[f"decoder.{layer}.cross_attention.weights"][0, :, row, 4].max().item() for layer in range(3))
    assert screen["found"]["bars"][0]["values"] == [pytest.approx(best)]


def test_every_head_is_ranked():
    assert len(Screen("what_if", part="rank_heads").finished()["heads-harm"]["bars"]) == 36


def test_white_space_in_an_output_can_be_seen():
    assert [each.text for each in blocks.output("", "\n\n a  b c").pieces] == ["↵↵ a␣␣b c"]


def test_a_beam_below_greedy_is_explained(monkeypatch):
    assert "below greedy" not in Screen("decoding", part="beam").words
    monkeypatch.setattr(decoding, "search", lambda model, text, width: BeamSearch(Branch((5, 2 + width), -width), []))
    assert "below greedy" in Screen("decoding", part="beam").words


def test_a_sentence_can_be_a_batch_of_one():
    screen = Screen("norms", mates=" ")
    assert (screen.problems, "A batch of one" in screen.words, len(screen.all("table"))) == ([], True, 3)


def test_a_split_letter_continues_its_word():
    assert readable([b"caf", b"\xc3", b"\xa9", b"s", b" ok"]) == ["caf", "·é[1/2]", "é[2/2]", "·s", "ok"]


def test_the_arithmetic_of_an_edited_cell_ends_in_the_number_that_is_shown():
    run = Run("pocket", "猫", off=("positions",))
    line = cell_explanation.cell_line(PageContext(ServerModels(), run, UrlState()), run, "encoder.positions", (0, 1, 0))
    assert line.expression.value == 0
