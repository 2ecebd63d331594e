"""`transformer.show(seen)`, asked as the browser asks, and held against the modules' own numbers."""

import base64
import json

import msgspec
import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

import transformer
from benchmarks.visitor import flattened
from transformer.embed.notebook_still import still
from transformer.embed.show_arguments import view_of
from transformer.errors import InputError
from transformer.export.watched.image import Grid, grid_of, pictures_of

SOURCE, TARGET = ["<b>", "猫", "c", "d"], ["w", "x", "y", "z"]


def watched(module, *inputs, **keywords):
    with transformer.watch(module) as seen:
        module(*inputs, **keywords)
    return seen


def asked(view, kind="screen", **request):
    request = {"kind": kind, "page": view.start.page, "params": view.start.params} | request
    reply, file = view.reply(json.dumps(request), "en")
    assert not reply.error
    return file or json.loads(msgspec.json.encode(reply.response))


def screen(seen, **link):
    """Its last block of each kind, and all its words."""
    blocks = list(flattened(asked(view_of(seen, link, None))))
    return {each["kind"]: each for each in blocks} | {"words": " ".join(each.get("text", "") for each in blocks)}


def values(working):
    return [float(each["value"].replace("−", "-").replace("∞", "inf")) for each in working["lines"]]


def on_paper(line):
    """What a calculator makes of the digits, as they are written."""
    written = "".join(each if isinstance(each, str) else each["text"] for each in line["pieces"]).split(" = ")[0]
    for ours, pythons in {"−": "-", "×": "*", "²": "**2", "∞": "inf", "√(": "sqrt(", "√4": "2"}.items():
        written = written.replace(ours, pythons)
    return eval(written, {"exp": np.exp, "sqrt": np.sqrt, "inf": np.inf})


class ByHand(nn.Module):
    def __init__(self, axis=-1, fill=-1e9):
        super().__init__()
        self.axis, self.fill = axis, fill

    def forward(self, x):
        future = torch.ones(x.shape[-2], x.shape[-2]).triu(1).bool()
        self.weights = (x @ x.mT * 0.3).masked_fill(future, self.fill).softmax(self.axis)
        return self.weights @ x


@pytest.fixture(scope="module")
def translator():
    torch.manual_seed(0)
    network = nn.Transformer(8, 2, 2, 2, 16, dropout=0, batch_first=True)
    causal = nn.Transformer.generate_square_subsequent_mask(4)
    return watched(network, torch.randn(2, 4, 8), torch.randn(2, 4, 8), tgt_mask=causal)


def test_a_click_works_out_the_weight_that_pytorch_gives():
    torch.manual_seed(1)
    attention, x = nn.MultiheadAttention(8, 2), torch.randn(5, 3, 8)
    mask = torch.randn(5, 5).index_fill(1, torch.tensor([4]), -torch.inf)
    theirs = attention(x, x, x, attn_mask=mask, average_attn_weights=False)[1]
    seen = watched(attention, x, x, x, attn_mask=mask)
    for example, head, query, key in np.random.default_rng(0).integers([3, 2, 5, 5], size=(12, 4)).tolist():
        shown = screen(seen, sentence=example, head=head, why=("weights", query, key), whole=True)
        working = shown["attention"]["working"]
        assert values(working)[1] == pytest.approx(theirs[example, head, query, key].item(), abs=1e-3)
        assert list(map(on_paper, working["lines"])) == pytest.approx(values(working), rel=0.01, abs=1e-3)
        assert "own number" not in shown["words"]
    mean = screen(seen, head=-1, why="weights,1,2")["attention"]["working"]
    assert values(mean) == pytest.approx([theirs[0, :, 1, 2].mean().item()], abs=1e-3)
    for part in ("q", "k", "v"):
        recorded = getattr(seen.attention[0], part)[0, 1, 2, 3].item()
        assert values(screen(seen, head=1, why=(part, 2, 3))["attention"]["working"]) == pytest.approx(
            [recorded], abs=1e-3
        )


@pytest.mark.parametrize(("axis", "named"), [(-2, "queries"), (1, "heads"), (0, "batch")])
def test_a_wrong_softmax_is_named_and_worked_out_as_it_ran(axis, named):
    module = ByHand(axis)
    seen = watched(module, torch.randn(2, 3, 5, 4, generator=torch.Generator().manual_seed(2)))
    shown = screen(seen, sentence=1, head=2, why="weights,3,1")["attention"]
    assert values(shown["working"])[1] == pytest.approx(module.weights[1, 2, 3, 1].item(), abs=1e-3)
    assert f"over the {named}" in shown["doubts"][0]


def test_nan_and_half_precision_are_shown_and_named():
    assert (
        "NaN"
        in screen(watched(ByHand(fill=torch.nan), torch.ones(1, 1, 3, 4)), why="weights,0,1")["attention"]["doubts"][0]
    )
    module = ByHand()
    seen = watched(module, torch.tensor([[[[3.01, 7.3], [5.77, 9.3]]]]).bfloat16())
    assert f"own number is {seen.attention[0].scores[0, 0, 1, 0].item():g}" in screen(seen, why="scores,1,0")["words"]


@pytest.mark.parametrize(
    ("norm", "shape", "in_table"),
    [
        (nn.LayerNorm(6), (2, 3, 6), lambda each: each.flatten(0, 1)),
        (nn.RMSNorm(6, eps=0.1), (3, 6), lambda each: each),
        (nn.BatchNorm1d(6), (2, 6, 3), lambda each: each.transpose(1, 2).flatten(0, 1)),
        (nn.BatchNorm1d(6).eval(), (4, 6), lambda each: each),
    ],
)
def test_a_norms_arithmetic_comes_to_its_output(norm, shape, in_table):
    x = torch.randn(shape, generator=torch.Generator().manual_seed(3))
    seen, output = watched(norm, x), in_table(norm(x))
    working = screen(seen, why="normalized,2,4")["working"]
    assert values(working)[-1] == pytest.approx(output[2, 4].item(), abs=2e-3)
    for line, value in zip(working["lines"], values(working), strict=True):
        assert not line["pieces"] or on_paper(line) == pytest.approx(value, rel=0.01)
    statistic = "statistic,0,4" if isinstance(norm, nn.BatchNorm1d) else "statistic,2,0"
    assert values(screen(seen, why=statistic)["working"]) == values(working)[:1]


def test_tokens_label_only_the_axes_that_are_surely_theirs(translator):
    def axes(**link):
        kinds = [screen(translator, attention=at, **link)["attention"]["kinds"][0] for at in range(3)]
        assert [each["layers"] for each in kinds] == [2, 2, 2]
        return [each["queries"][0] + each["keys"][0] for each in kinds]

    assert axes(tokens=SOURCE, target_tokens=TARGET) == ["<b><b>", "ww", "w<b>"]
    assert axes(tokens=SOURCE) == ["<b><b>", "00", "0<b>"]
    assert axes(tokens=[TARGET, SOURCE], sentence=1)[0] == axes(tokens=SOURCE, sentence=1)[0] == "<b><b>"
    assert axes(tokens=torch.arange(5, 13).view(2, 4))[0] == "55"
    rows = screen(translator, part="norms", tokens=SOURCE)["panels"]["panels"][0]["rows"]["labels"]
    assert rows[1::4] == ["0 · 猫", "1 · 1"]
    tokens_last = watched(nn.BatchNorm1d(6), torch.randn(2, 6, 4))
    assert screen(tokens_last, tokens=SOURCE)["panels"]["panels"][0]["rows"]["labels"][1] == "0 · 猫"


def test_heads_that_are_modules_are_joined_and_a_second_pass_is_no_layer():
    module = nn.ModuleDict({"heads": nn.ModuleList([ByHand(), ByHand(), ByHand()])})
    with transformer.watch(module) as seen:
        for _ in range(2):
            for head in module["heads"]:
                head(torch.randn(1, 5, 4))
    view = view_of(seen, {"attention": 1}, None)
    weights = json.loads(asked(view, "file", name="weights.json"))
    assert list(weights) == ["cross.0.-1", "cross.0.0", "cross.0.1", "cross.0.2"]
    assert base64.b64decode(weights["cross.0.2"]["weights"]) == module["heads"][2].weights.numpy().tobytes()


def test_a_picture_is_read_in_any_usual_form(tmp_path):
    pixels = torch.randint(256, (3, 8, 12), generator=torch.Generator().manual_seed(4))
    pixels[0, 0, :2] = torch.tensor([0, 255])
    picture = Image.fromarray(pixels.permute(1, 2, 0).byte().numpy())
    picture.save(file := tmp_path / "图.png")
    for given in (
        picture,
        picture.convert("RGBA"),
        file,
        str(file),
        np.array(picture),
        pixels,
        pixels[None] / 127.5 - 1,
    ):
        assert [each.tobytes() for each in pictures_of(given)] == [picture.tobytes()]
    assert [grid_of(picture, tokens) for tokens in (6, 7, 25, 197, 160)] == [(2, 3), (2, 3), (4, 6), (14, 14), None]
    assert grid_of(picture, 25, Grid(5, 5)) == (5, 5)

    seen = watched(ByHand(), torch.randn(1, 1, 7, 4))
    shown = screen(seen, image=picture)["attention"]
    assert shown["kinds"][0]["keys"] == ["[CLS]", "(0,0)", "(0,1)", "(0,2)", "(1,0)", "(1,1)", "(1,2)"]
    assert "The weights of (1,1)" in still(view_of(seen, {"image": picture, "lang": "en"}, None))[0]


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ({"tokens": ["a"]}, "watched_tokens"),
        ({"tokens": "abcd"}, "attention_labels"),
        ({"image": 3}, "image_type"),
        ({"image": torch.ones(5, 6, 7)}, "image_shape"),
        ({"image": __file__}, "image_file"),
        ({"image": torch.ones(3, 8, 8), "patches": (3, 3)}, "image_grid"),
        ({"image": torch.ones(3, 8, 8), "patches": 2}, "image_patches"),
    ],
)
def test_bad_arguments_are_named(translator, link, cause):
    with pytest.raises(InputError) as error:
        view_of(translator, link, None)
    assert error.value.cause == cause


def test_nothing_seen_and_too_much_are_named():
    with pytest.raises(InputError, match="saw no attention"):
        view_of(watched(nn.Linear(2, 2), torch.ones(2)), {}, None)
    with pytest.raises(InputError, match="is a PyTorch module"):
        view_of(ByHand(), {}, None)
    assert "700 × 700" in screen(watched(ByHand(), torch.ones(1, 1, 700, 2)))["words"]
