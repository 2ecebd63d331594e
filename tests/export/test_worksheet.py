"""The worksheet and its key, read back from their HTML and worked out again with PyTorch's own functions."""

import math
import re

import pytest
import torch
from torch.nn import functional

from tests.paper import calculated
from transformer.export.worksheet.document import document

SEEDS = [0, 1, 182, 999_999]


def saved(file, sheet=1, lang="en"):
    return document(sheet, lang, solved=file == "answer-key.html")


def plain(markup):
    return re.sub("<[^>]+>", "", re.sub("<sup>(.*?)</sup>", r"^(\1)", markup))


def tables(markup):
    """In the order printed. One that is left blank is empty."""
    return [
        torch.tensor([[calculated(cell) for cell in re.findall("<td>([^<]+)", row)] for row in rows]).double()
        for table in re.findall("<table>(.*?)</table>", markup)
        if (rows := table.split("</tr>")[1:-1])
    ]


def attention_answers(x, w_q, w_k, w_v):
    q, k, v = x @ w_q, x @ w_k, x @ w_v
    scaled = q @ k.T / math.sqrt(2)

    def attend(values, **mask):
        return functional.scaled_dot_product_attention(q, k, values, **mask)

    identity, future = torch.eye(3).double(), torch.ones(3, 3).triu(1).bool()
    return [
        *(q, k, v, q @ k.T, scaled, attend(identity), attend(v)),
        *(scaled.masked_fill(future, -math.inf), attend(identity, is_causal=True), attend(v, is_causal=True)),
        attend(identity, attn_mask=torch.tensor([[True, True, False]]))[:1],
    ]


def position_answers(x, positions):
    code = torch.tensor([[wave(at / slow) for slow in (1, 100) for wave in (math.sin, math.cos)] for at in positions])
    return [code.double(), x + code]


def norm_answers(x):
    normed = [functional.layer_norm(x, [4], eps=0.001), functional.batch_norm(x, None, None, training=True, eps=0.001)]
    return [
        each
        for dim, y in zip((1, 0), normed, strict=True)
        for each in (x.mean(dim, keepdim=True), x.var(dim, correction=0, keepdim=True), y)
    ]


def descent_answers(x, w, word, rate):
    def forward(weights):
        logits = functional.linear(x, weights)
        return [logits, logits.softmax(dim=1), functional.cross_entropy(logits, torch.tensor([word])).view(1, 1)]

    before = forward(w.requires_grad_())
    gradients = torch.autograd.grad(before[2], [before[0], w])
    after = forward(moved := w - rate * gradients[1])
    assert after[2] < before[2]
    return [*before, *gradients, moved, *after]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_key_answers_the_sheet(seed):
    sheet, key = saved("worksheet.html", sheet=seed), saved("answer-key.html", sheet=seed)
    given = [each for each in tables(sheet) if each.numel()]
    assert all(each.equal(each.round()) and each.abs().max() < 10 for each in given)
    positions = map(int, re.search(r"positions (\d) and (\d)", sheet).groups())
    word = ["cat", "dog", "bird"].index(re.search(r"right word is “(\w+)", sheet)[1])
    wanted = [
        *(*given[:4], *attention_answers(*given[:4])),
        *(given[4], *position_answers(given[4], positions)),
        *(given[5], *norm_answers(given[5])),
        *(*given[6:], *descent_answers(*given[6:], word, float(re.search(r"η\s=\s(0\.\d)", sheet)[1]))),
    ]
    drift = float(re.search(r"by more than (0\.\d+)", key)[1])
    assert drift <= 0.02
    for found, each in zip(tables(key), wanted, strict=True):
        torch.testing.assert_close(found, each, rtol=0, atol=drift + 1e-6)
    assert "Token c." in key
    assert "Token c." not in sheet
    assert "<li>" not in sheet


@pytest.mark.parametrize("seed", SEEDS)
def test_a_calculator_gives_every_line_of_the_working_to_its_last_digit(seed):
    lines = [plain(line).split(" = ") for line in re.findall("<li>(.*?)</li>", saved("answer-key.html", sheet=seed))]
    assert len(lines) > 150
    for *_, working, result in lines:
        assert calculated(working) == pytest.approx(calculated(result), abs=0.0005 + 1e-9), working


def test_a_seed_gives_the_same_sheet_in_both_languages_and_in_every_release():
    english, chinese = (saved("answer-key.html", sheet=7, lang=language) for language in ("en", "zh"))
    assert re.findall("<(?:td|li)>.*?</(?:td|li)>", english) == re.findall("<(?:td|li)>.*?</(?:td|li)>", chinese)
    assert tables(english)[0].tolist() == [[-1, -1], [-1, 0], [1, 0]]
    assert tables(english)[-1].item() == pytest.approx(0.844)
    assert saved("worksheet.html", sheet=7).replace("7", "") != saved("worksheet.html", sheet=8).replace("7", "")


@pytest.mark.parametrize("file", ["worksheet.html", "answer-key.html"])
def test_it_says_what_is_made_up_and_needs_nothing_else(file):
    page = saved(file)
    assert "made up for practice" in page
    assert "was not trained that way" in page
    assert not re.search(r"<script|<link|src=|url\(|http", page)
