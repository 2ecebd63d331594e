"""On every page, a click on a number of the model writes out arithmetic that comes to that number."""

import pytest

from tests.screens import EVERY_PART, Screen
from tests.some_models import only
from tests.topics.test_walkthrough import values_of
from transformer.embed import hosting
from transformer.export import attention_file

# Untrained layers and random vectors, which are not the model's; and the views that have tests of their own.
ELSEWHERE = ("why_attention", "course", "flow", "attention_by_hand", "walkthrough", "attention", "backward")


def clicks(screen):
    """What a click sets, and the number that was clicked."""
    for block in screen.all("panels"):
        for panel in (each for each in block["panels"] if isinstance(each, dict)):
            assert panel["name"], f"{panel['title']} cannot be clicked"
            if panel["result"] or not panel["selects"]:
                values, index = values_of(panel), list(panel["index"])
                row, column = values.shape[0] - 1, values.shape[1] // 2
                for axis, at in ((panel["rows"], row), (panel["columns"], column)):
                    index[axis["dimension"]] = axis["indices"][at]
                yield {"why": ",".join(map(str, [panel["name"], *index]))}, values[row, column]
    for block in screen.all("bars"):
        yield block["bars"][1]["sets"], block["bars"][1]["values"][-1]
    for chart in screen.all("chart"):
        for each in chart["figure"]["data"]:
            sets = (each.get("customdata") or [{}])[-1]
            if "why" in sets:  # a beam's branch has its score in its label
                yield sets, float(each["text"][-1].split()[-1]) if chart["key"] == "beam-tree" else each["y"][-1]


def check(lines, expected, tolerance=0.006):
    assert float(lines[-1]["value"].replace("−", "-")) == pytest.approx(expected, abs=tolerance)
    for line in (line for line in lines if line["leads"]):
        for operand in [each for each in line["pieces"] if isinstance(each, dict) and "name" in each][:1]:
            page = "learning" if operand["name"].startswith("grad.") else "walkthrough"
            there = Screen(page, **line["leads"], step=operand["name"], cell=",".join(map(str, operand["index"])))
            scene = there.all("walkthrough")[0]["scene"]
            shown = scene["arithmetic"][0]["value"]
            numbers = (float(each.replace("−", "-").replace("∞", "inf")) for each in (shown, operand["text"]))
            assert scene.get("note") or next(numbers) == pytest.approx(next(numbers), abs=2e-3)


@pytest.mark.parametrize(("page", "part"), [each for each in EVERY_PART if not set(each) & set(ELSEWHERE)])
def test_every_picture_of_an_experiment(page, part):
    opened = {"show_moved": "on", "show_batch": "on"} if page == "norms" else {}
    screen = Screen(page, part=part, text="我妹妹有两只狗。", **opened).finished()
    found = list(clicks(screen))
    assert found
    for changes, expected in found:
        *_, working = (each for each in screen.then(**changes).finished().blocks if each.get("key") == "working")
        check(working["lines"], expected)  # the first on the norms page is that of the table by hand


@pytest.mark.parametrize("part", ["weights", "q", "k", "v", "scores", "output"])
@only("pocket", "t5", "qwen3")
def test_every_part_of_an_opened_head(any_model, monkeypatch, part):
    monkeypatch.setitem(hosting.OFFERED, any_model.name, any_model)
    trace = any_model.run("the cat saw")
    kind = next(iter(trace.attention_layers()))
    screen = Screen(
        "attention", model=any_model.name, text="the cat saw", kind=kind, layer=0, head=0, why=f"{part},2,1"
    )
    role = {"scores": "masked", "output": "heads"}.get(part, part)
    name = f"{kind}.0.self_attention.{role}"
    check(screen["attention"]["working"]["lines"], trace.get(f"{name}_rotated", trace[name])[0, 0, 2, 1].item())


def test_the_mean_of_the_heads(trace):
    screen = Screen("attention", kind="cross", layer=1, head=-1, why="weights,3,4")
    check(screen["attention"]["working"]["lines"], trace["decoder.1.cross_attention.weights"][0, :, 3, 4].mean().item())


def test_repeated_tokens_carry_their_positions():
    scene = Screen("walkthrough", text="the cat saw the cat", step="encoder.0.self_attention.weights", cell="0,0,3,1")[
        "walkthrough"
    ]["scene"]
    assert scene["panels"][-1]["rows"]["labels"] == ["the₀", "cat₁", "saw", "the₃", "cat₄", "</s>"]
    assert scene["arithmetic"][0]["subject"] == "Â[the₃, cat₁]"


def test_a_notebook_view_is_small_and_has_a_text_form(trace):
    shown = trace._repr_html_()
    assert len(shown.encode()) < 500_000
    text = shown.split("</iframe>")[1]
    assert ("zh-en · 我有一只猫。 → I have a cat." in text, text.count("<tr>")) == (True, 7)


def test_share_says_why_there_is_no_html_file(monkeypatch):
    monkeypatch.setattr(attention_file, "MAX_NUMBERS", 100)
    assert "the limit for one HTML file is 100" in Screen("attention").words
