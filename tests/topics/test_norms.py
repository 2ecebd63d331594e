import copy
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import transformer
from tests.screens import Screen
from transformer import InputError
from transformer.analysis import table
from transformer.analysis.norms import normalize
from transformer.analysis.pasting import pasted, read_sheet
from transformer.topics.norms import race_math
from transformer.topics.norms.on_sentences_math import Sentence, experiments, norms_of
from transformer.trace.address import Address

BATCH = [Sentence((400, 500, 2), (1, 600, 700, 800)), Sentence((450, 550, 650, 750, 2), (1, 900))]
STAND_IN = Sentence((1000, 2), (1, 1100, 1200))


def test_the_two_by_two_table():
    recording = normalize([[1, 4], [3, 10]])
    assert recording["layer.output"].flatten().tolist() == pytest.approx([-1, 1, -1, 1], abs=1e-4)
    assert recording["batch.output"].flatten().tolist() == pytest.approx([-1, -1, 1, 1], abs=1e-4)
    assert normalize([[1, 4], [3, 10]], eps=3, gamma=2, beta=1).explain("batch.output", (0, 0, 0)).value == 0


def test_a_constant_row_and_a_batch_of_one_give_beta():
    recording = normalize([[1e6, 1e6, 1e6]], beta=0.5)
    assert recording["layer.output"].tolist() == recording["batch.output"].tolist() == [[[0.5] * 3]]


@pytest.mark.parametrize(
    "block",
    [
        "1\t-2.5\n3\t4\n",
        "Results\r\n\r\n\ta\tb\r\nfirst\t1\t−2,5\r\n\t\t\r\nsecond\t3\t4\r\n",
        "1;-2,5\n3;4",
        '"1", "-2.5"\n3, 4',
        " 1  -2.5\n３ 4e0",
        "[[1, -2.5],\n [3, 4]]",
        "[[ 1.  -2.5]\n [ 3.   4. ]]",
        "x = np.array([[ 1. , -2.5],\n       [ 3. ,  4. ]], dtype=float32)",
        "tensor([[ 1.0000, -2.5000],\n        [ 3.0000,  4.0000]], grad_fn=<AddBackward0>)",
        "[1 -2.5; 3 4]",
        "sample,f0,f1\nx0,1,-2.5\nx1,3,4",
    ],
)
def test_pasted_blocks(block):
    assert table.numbers(pasted([["0"]], block, 0, 0)) == [[1, -2.5], [3, 4]]


def test_commas_inside_pasted_numbers():
    assert table.numbers(read_sheet('"1,234.5"').cells) == [[1234.5]]
    assert table.numbers(read_sheet('"1,234.5",2\n3,4').cells) == [[1234.5, 2], [3, 4]]
    assert table.numbers(read_sheet("1, 200\n3, 400").cells) == [[1, 200], [3, 400]]
    assert list(table.problems(read_sheet("$1\t2\n$3\t4").cells)) == [(0, 0), (1, 0)]
    with pytest.raises(InputError, match='"1,200" could mark thousands'):
        read_sheet("1,200\n950\n3,400")


def test_a_block_pasted_inside_grows_the_table_and_one_too_large_is_refused():
    start = [["1", "2"], ["3", "4"]]
    assert pasted(start, "7\t8", 1, 1) == [["1", "2", "0"], ["3", "7", "8"]]
    assert start == [["1", "2"], ["3", "4"]]
    with pytest.raises(InputError, match="limit is 16"):
        pasted(start, "1\t2\n" * 17, 0, 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "empty"),
        ("abc", "not a number"),
        ("nan", "not a number"),
        ("-inf", "too large"),
        ("1e999", "too large"),
        ("1,234", "comma"),
    ],
)
def test_a_bad_cell_is_named(text, cause):
    problems = table.problems([["1", "1,234.5"], [text, "4"]])
    assert list(problems) == [(1, 0)]
    assert "Sample 1, feature 0" in str(problems[1, 0])
    assert cause in str(problems[1, 0])


@pytest.mark.parametrize("norm", ["encoder.0.self_attention.norm", "decoder.2.feed_forward.norm"])
@pytest.mark.parametrize(
    ("name", "moved"), [("zh-en", set()), ("zh-en-batchnorm", {"mate", "padding_counted", "inference", "future"})]
)
def test_only_batchnorm_depends_on_the_batch(name, moved, norm, trace):
    network, norm = transformer.load(name).network, {each.name: each for each in norms_of(trace)}[norm]
    changes = experiments(network, BATCH, STAND_IN, norm, 4)
    assert {experiment for experiment, change in changes.items() if change.change.abs().max() > 1e-4} == moved


def test_the_experiments_are_what_run_batch_gives():
    twin, name = transformer.load("zh-en-batchnorm"), "encoder.0.self_attention.norm.output"
    mine, mate, other = "我有一只猫。", "猫来了！", "Two dogs ran home."
    length = len(twin.run(mine).source_ids)
    usual, swapped, inference = (
        twin.run_batch([mine, each], training=training)[name][0, :length]
        for each, training in ((mate, True), (other, True), (mate, False))
    )
    screen = Screen("course", stop="norm_sentences", text=mine, mates=mate, stand_in=other)
    shown = [screen.all("table")[0]["rows"][row][1] for row in (0, 3)]
    expected = [(each - usual).abs().max().item() for each in (swapped, inference)]
    assert list(map(float, shown)) == pytest.approx(expected, abs=1e-3)
    assert "4 move your sentence under BatchNorm, and 0 under LayerNorm" in screen.words

    assert screen.all("panels") == []
    for link, pictures in [({"show_batch": "on"}, 2), ({"why": "batch,0,0"}, 2), ({"experiment": "future"}, 1)]:
        assert len(screen.then(**link).all("panels")) == pictures
    mean = screen.then(why="batch,0,0")["working"]["lines"][0]["value"]
    recorded = twin.run_batch([mine, mate], training=True)["encoder.0.self_attention.norm.mean"]
    assert float(mean.replace("−", "-")) == pytest.approx(recorded[0, 0, 0].item(), abs=1e-3)


def test_an_experiment_leaves_another_visitors_model_alone():
    model = transformer.load("zh-en-batchnorm")
    state, baseline = copy.deepcopy(model.network.state_dict()), model.run("我有一只猫。")
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(
            experiments, model.network, BATCH, STAND_IN, Address("decoder", 0, "self_attention", "norm"), 3
        )
        while not other.done():
            assert model.run("我有一只猫。") == baseline
    assert other.result()["mate"].change.any()
    assert not any(module.training or module._forward_pre_hooks for module in model.network.modules())
    torch.testing.assert_close(model.network.state_dict(), state, atol=0, rtol=0)


def test_a_race_learns_and_its_seed_fixes_it():
    races = [race_math.Race(race_math.Settings(16, 0.01, seed)) for seed in (0, 0, 1)]
    for each in races * 2:
        each.go_on()
    assert races[0].points == races[1].points != races[2].points
    assert all(late.loss < early.loss for early, late in zip(races[0].points[:2], races[0].points[2:], strict=True))


@pytest.mark.parametrize(("layer", "batch", "verdict"), [(0.99, 0.97, "tie"), (0.9, 0.4, "layer"), (0.4, 0.9, "batch")])
def test_the_verdict_follows_the_run(layer, batch, verdict):
    assert (
        race_math.verdict(race_math.Point("layer", 25, 0, 0, layer), race_math.Point("batch", 25, 0, 0, batch))
        == verdict
    )
