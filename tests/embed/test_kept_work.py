"""Looking at something never changes a visitor's training steps, and no screen shows numbers that overflowed."""

import json
import re
import shutil

import pytest

from tests.screens import EVERY_PART, Screen
from transformer import InputError
from transformer.course.path import STOPS
from transformer.embed import model_store

WALL, STEP = "长城非常壮观。", {"do": "teach"}


def steps_on(screen):
    return int(re.search(r"(\d+) of at most", screen.opened("learning", part="teach").words)[1])


def links_in(data):
    """Every way onward that a screen holds, however deep."""
    if isinstance(data, dict):
        if "page" in data and data.get("values") is not None:
            yield data["page"], data["values"]
        if isinstance(data.get("leads"), dict):
            yield "learning", data["leads"]
        data = list(data.values())
    for each in data if isinstance(data, list) else ():
        yield from links_in(each)


@pytest.fixture(scope="module")
def taught():
    return Screen("learning", STEP, STEP, part="teach", text=WALL)


@pytest.mark.parametrize("part", ["backward", "residuals", "teach", "replay"])
def test_no_link_or_tab_changes_the_steps(taught, part):
    shown = taught.then(part=part)
    visited = [shown, *(shown.opened(page, **values) for page, values in links_in(shown.blocks))]
    for each in visited:
        back = each.opened("learning", part="teach", snapshot=None)
        assert (back.link["taught"], back.outputs[-1]) == (taught.link["taught"], taught.outputs[-1])


def test_a_moved_weights_gradient_is_that_of_the_step_before_and_says_so(taught):
    gradient = taught.opened("learning", **taught["moved"]["lines"][0]["leads"])
    assert json.loads(gradient.link["taught"])[0][-1] == 1
    assert "2 training steps. This view uses 1" in gradient.words
    assert "target" not in gradient.link
    assert gradient.pressed("Use all my steps").link["taught"] == taught.link["taught"]


def test_steps_are_kept_for_their_model_and_snapshot(taught):
    pocket = taught.then({"do": "choose_model", "model": "pocket"})
    assert (steps_on(pocket), steps_on(pocket.then(STEP))) == (0, 1)
    assert steps_on(pocket.then(STEP).then({"do": "choose_model", "model": "zh-en"})) == 2
    snapshot = taught.then(part="replay", at=95).followed()
    assert (snapshot.link["snapshot"], steps_on(snapshot)) == ("95", 0)
    assert snapshot.pressed("Back to the final weights").link["taught"] == taught.link["taught"]
    assert steps_on(taught.opened("course", **taught.opened("course", stop="q")["stops"]["cleared"])) == 2


def test_reset_gives_the_starting_screen(taught):
    assert taught.pressed("Reset").answer == Screen("learning", part="teach", text=WALL).answer
    assert steps_on(taught.opened("attention").pressed("Reset")) == 0


def test_choices_made_for_a_sentence_go_with_it():
    for part, choice in [("map", {"look_up": "是"}), ("patch", {"other": "我有一只鸟。"})]:
        screen = Screen("meaning", part=part, **choice)
        assert choice.items() <= screen.then(lang="zh").link.items()
        assert not choice.items() <= screen.then(text="他喜欢看书。").link.items()


def test_a_model_stays_when_its_folder_no_longer_opens(family_folders, tmp_path):
    folder = shutil.copytree(family_folders["gpt2"], tmp_path / "mine")
    model_store.load_model(str(folder))
    working = model_store.ServerModels(True).model(str(folder))
    (folder / "model.safetensors").unlink()
    (folder / "model.safetensors").write_bytes(b"damaged")
    with pytest.raises(InputError):
        model_store.load_model(str(folder))
    assert model_store.ServerModels(True).model(str(folder)) is working


@pytest.mark.parametrize("rate", [10, 0.3])
def test_a_diverging_model_keeps_its_last_finite_weights_on_every_screen(rate):
    stopped = Screen("learning", *[STEP] * 4, part="teach", model="zh-en-batchnorm", rate=rate)
    taken = steps_on(stopped)
    assert f"Step {taken + 1} overflowed" in stopped.problems[0]

    too_many = stopped.link["taught"].replace(f",{taken}]]", ",4]]")
    linked = Screen("walkthrough", model="zh-en-batchnorm", taught=too_many)
    assert (linked.problems, linked.link["taught"]) == (stopped.problems, stopped.link["taught"])

    screens = [stopped.opened(page, part=part) for page, part in EVERY_PART]
    screens += [stopped.opened("course", stop=stop) for stop in STOPS if stop.startswith("check")]
    screens += [stopped.opened("attention", text="Where is the station?")]
    for screen in screens:
        assert not re.search(r"\b(nan|inf)\b", json.dumps(screen.blocks), re.IGNORECASE), screen.link
        assert steps_on(screen.pressed("Reset")) == 0


def test_any_run_that_overflows_is_refused_with_a_way_back(pocket, monkeypatch):
    huge = pocket.after_step(pocket.run("我有猫", backward=True), 0.1)
    huge.network.embedding.weight.mul_(1e30)
    monkeypatch.setitem(model_store.OFFERED, "huge", huge)
    screen = Screen("walkthrough", model="huge", off="positions")
    assert "too large to hold at the step encoder.0.self_attention.scores" in screen.problems[0]
    assert (screen.all("walkthrough"), screen.pressed("Switch back on").link.get("off")) == ([], None)
