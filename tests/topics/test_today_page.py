"""The KV cache and the changes since 2017: what is drawn is the trace's, and so is what a click works out."""

import base64
from itertools import product

import pytest
import torch

import transformer
from tests.screens import Screen
from transformer.embed import hosting
from transformer.topics.today.changes import CHANGES, RUNS


def drawn(panel):
    values = torch.frombuffer(bytearray(base64.b64decode(panel["values"])), dtype=torch.float32)
    return values.view(len(panel["rows"]["indices"]), -1)


def worked_out(screen):
    (line,) = screen["working"]["lines"]
    return float(line["value"].replace("−", "-"))


def test_the_cache_shows_the_earlier_rows_and_one_new_one(trace):
    screen = Screen("today", part="cache", newest=2)
    old_keys, new_keys, old_values, new_values = screen["cached-rows"]["panels"]
    for role, old, new in [("k", old_keys, new_keys), ("v", old_values, new_values)]:
        assert (old["rows"]["labels"], new["rows"]["labels"]) == (trace.target_tokens[:2], trace.target_tokens[2:3])
        expected = trace[f"decoder.0.self_attention.{role}"][0, 0, :3, :8]
        torch.testing.assert_close(torch.cat([drawn(old), drawn(new)]), expected, atol=1e-4, rtol=0)
    clicked = screen.then(why=f"{new_values['name']},0,0,2,5")
    assert worked_out(clicked) == pytest.approx(drawn(new_values)[0, 5].item(), abs=1e-3)
    _, (_, *counts), *_ = screen.all("table")[0]["rows"]
    assert [f"{worked_out(screen.then(why=f'cost,2,{way}')):,.0f}" for way in (0, 1)] == counts


def test_a_model_that_only_reads_has_no_cache(family_folders, monkeypatch):
    monkeypatch.setitem(hosting.OFFERED, "reader", transformer.load(family_folders["bert"]))
    assert "reader does not write token by token" in Screen("today", part="cache", model="reader").words


@pytest.mark.parametrize("change", CHANGES)
def test_each_side_of_a_change_is_the_pass_that_its_link_opens(change):
    screen = Screen("today", part="changes", change=change, lang="zh")
    for place, (era, side) in enumerate(zip(RUNS, CHANGES[change], strict=True)):
        opened = screen.followed(place)
        assert (opened.link["step"], opened.answer["notes"]) == (side.matrices[-1].step, [])
        trace = transformer.load(opened.link["model"]).run(opened.link["text"], opened.link["target"])
        for shown, panel in zip(side.matrices, screen[f"{change}-{era}"]["panels"], strict=True):
            values, front = drawn(panel), panel["index"][:-2]
            rows, columns = values.shape
            assert torch.equal(values, trace[shown.step][0, *[shown.head] * (shown.head is not None), :rows, :columns])
            clicked = screen.then(why=",".join(map(str, [panel["name"], *front, rows - 1, columns - 1])))
            assert worked_out(clicked) == pytest.approx(values[-1, -1].item(), abs=1e-3)


def test_both_pairings_explain_their_cells_and_give_different_scores():
    screen = Screen("today", part="changes", change="pairing")
    (papers_q, papers), (llamas_q, llamas) = (screen[pairing]["panels"] for pairing in ("neighbours", "halves"))
    assert torch.equal(drawn(papers_q)[0], drawn(llamas_q)[0]), "nothing is turned at position 0"
    assert (drawn(papers) - drawn(llamas)).abs().max() > 0.1
    for panel, column in product((papers_q, papers, llamas_q, llamas), range(4)):
        clicked = screen.then(why=f"{panel['name']},3,{column}")
        assert worked_out(clicked) == pytest.approx(drawn(panel)[3, column].item(), abs=1e-3)


def test_pocket_llamas_output_is_never_offered():
    screen = Screen("walkthrough", model="pocket-llama")
    assert ["pocket-llama", "pocket-llama (untrained)"] in screen["model"]["options"]
    assert "Untrained" in screen.outputs[0] and "Untrained" in screen.answer["credit"]["sentence"]
